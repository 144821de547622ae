"""English news wording, model-written. Each line holds words that report the same thing, in any inflection.

A word that is missing here makes a rewording look like news, and a line that is too broad makes news look like a
rewording. The second is worse, so words share a line only when a reader would learn nothing from the swap.
"""

# What happened. One of these that the reader wasn't told is news, however much else is the same.
OUTCOMES = """
    release ship launch debut available
    announce unveil reveal disclose
    withdraw withdrew withdrawn withdrawal recall pull retract
    cancel scrap abandon axe
    delay postpone defer
    suspend suspension halt pause freeze froze frozen
    resume restart reopen restore
    begin began begun start commence
    end finish conclude complete
    open
    close shut closure
    rise rose risen increase climb gain jump surge soar raise hike grow grew grown higher up
    fall fell fallen decrease decline drop slide slid plunge tumble sink sank cut reduce lower slash down
    unchanged steady flat
    approve approval pass adopt authorise authorize ratify
    reject refuse rebuff
    veto
    block
    accept
    agree agreement deal pact accord
    sign
    confirm
    deny denial
    allow permit
    ban prohibit outlaw
    lift
    uphold upheld
    overturn quash reverse
    win won victory beat beaten defeat
    lose lost loss
    profit
    succeed success successful
    fail failure
    buy bought acquire acquisition purchase takeover
    sell sold sale divest
    resign resignation quit
    dismiss sack oust
    appoint appointment hire
    elect
    arrest detain
    charge indict
    convict guilty
    acquit
    sentence jail imprison
    free freed
    sue lawsuit
    settle settlement
    kill die dead death fatality
    injure injury wound hurt
    missing
    rescue
    survive alive
    evacuate
    destroy
    damage
    collapse
    bankrupt bankruptcy insolvent insolvency
    fix patch repair resolve
    exploit
    safe
    unsafe dangerous
    positive
    negative
    first
    second
    third
"""

# Other words that stand for one another.
SYNONYMS = """
    % percent pct
    $ dollar dlr dlrs usd
    € euro eur
    £ pound gbp stg
    million mln mn
    billion bln bn
    cent cts
    company firm
    earthquake quake tremor
    fire blaze
    explosion blast
    strike struck hit
    flaw vulnerability bug
    talks negotiation
    worker employee staff
    port harbour harbor
    big large major
    almost nearly
"""

# Patterns of several words, and the one word that says the same.
PHRASES = {
    r"(?:step(?:s|ped|ping)?|stands?|stood) down": "resign",
    r"roll(?:s|ed|ing)? out|goes on sale|went on sale": "release",
    r"call(?:s|ed|ing)? off": "cancel",
    r"shut(?:s|ting)? down": "close",
    r"open(?:s|ed)? again": "reopen",
    r"turn(?:s|ed|ing)? down": "reject",
    r"t(?:akes?|ook|aken) over": "buy",
    r"per cent": "percent",
    r"at least|so far": "",
}

NEGATIONS = "no not never nor none neither without cannot"

# The event has yet to happen, or may not have.
HEDGES = """
    will would may might could plan propose proposal expect intend consider seek sought aim likely poised rumour rumor
    reportedly allege allegedly threaten attempt try before ahead await
"""

# Words that add no fact.
FILLER = """
    new newly latest version v edition official officially formally finally today yesterday report according statement
    told tell state add following amid around roughly approximately people person per already recently make made take
    took get got come came go goes went gone breaking update exclusive mr mrs ms inc corp ltd co reuter reuters
"""

NUMBERS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty
"""

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
