"""The built-in news topics. Every run encodes the descriptions, so they are short."""

NEWS_TAXONOMY = {
    "Politics": "Voters elect a president or parliament. The prime minister resigns; "
    "The government and opposition party leaders argue over a bill before the election",
    "International Relations": "Foreign ministers hold talks at a summit and sign a treaty; "
    "A country imposes sanctions and expels an ambassador",
    "War and Conflict": "Soldiers and civilians are killed in an airstrike or drone attack; "
    "Rebels and militants fight the army despite a ceasefire",
    "Crime and Justice": "Police arrest a suspect after a murder, shooting or robbery; "
    "A court finds a man guilty of fraud and the judge sentences him to prison",
    "Disasters and Accidents": "People are killed and injured in a crash, fire or explosion; "
    "Rescuers search for survivors of an earthquake, flood or landslide",
    "Weather": "Forecasters warn of a storm with strong winds, heavy rain or snow, or of a heatwave",
    "Economy": "Economic growth, inflation and unemployment figures, central bank interest rates, the budget deficit",
    "Business": "A company reports quarterly profit and sales; A firm agrees a merger or takeover of its rival",
    "Markets and Finance": "Investors trade shares, bonds and currencies, and banks lend and refinance debt",
    "Trade": "Tariffs on imports and exports, customs and trade deals",
    "Energy": "Crude oil and gas prices and production; Electricity from power plants, wind farms and the grid",
    "Industry": "Factories, steel mills, mines and carmakers change their output",
    "Food and Farming": "Farmers harvest wheat, grain, coffee and sugar crops, raise livestock and catch fish",
    "Transport": "Railways, airlines, roads, ports and cargo shipping face delays",
    "Work": "Workers and their union strike over pay, pensions and job cuts",
    "Technology": "New software, artificial intelligence, mobile phones, gadgets and video games; "
    "Hackers attack computers and internet users",
    "Science": "Researchers publish a study of a discovery in biology, physics or archaeology; "
    "A rocket launches a spacecraft and astronomers observe a planet",
    "Health": "Doctors treat hospital patients with a new drug; A virus outbreak spreads disease despite vaccines",
    "Environment": "Climate change, carbon emissions and pollution; Conservation of wildlife, forests and rivers",
    "Education": "Schools and universities, their teachers, students and exams",
    "Society": "Protesters march for human rights; Migrants, housing, poverty and religion",
    "Arts and Culture": "An actor stars in a film or television show that wins an award; "
    "A singer or band releases an album and plays a concert; A novel, a play or a painting in a museum",
    "Sport": "The team wins a football or rugby match, and the coach praises his players; "
    "The champion wins a tennis final, a race or an Olympic medal",
}
