"""The sections of a newspaper, and what their articles speak of. A request that means the same as one is broad."""

SECTIONS = {
    "arts and culture": "exhibition, museum, painter, novel, theatre, literary prize",
    "business": "company profits, takeover, shares, chief executive, sales",
    "crime and justice": "police arrest, murder, court trial, charged, sentenced to prison",
    "disasters and accidents": "people killed or injured in an earthquake, flood, fire, crash or collapse",
    "education": "schools, pupils, teachers, universities, exams",
    "entertainment": "film, actor, singer, album, television show, awards",
    "health": "disease outbreak, patients, hospital, vaccine, treatment",
    "international affairs": "foreign ministers, summit, treaty, sanctions, ambassador",
    "politics": "election, parliament, prime minister, president, party leader, vote",
    "religion": "church, pope, mosque, worshippers, faith",
    "science": "researchers discover, study, experiment, species, space mission",
    "society": "poverty, housing, migration, equality, families",
    "sport": "team wins the match, cup final, football, tennis, championship, players, coach",
    "technology": "software, computers, internet, phones, chips, artificial intelligence",
    "the economy": "growth, inflation, interest rates, unemployment, trade",
    "the environment": "climate change, pollution, emissions, wildlife, forests",
    "war and conflict": "airstrike, troops, militants attack, soldiers killed, ceasefire",
    "weather": "storm, heavy rain, snow, heatwave, forecast",
    "work and labour": "workers, union, strike, wages, job cuts",
}
