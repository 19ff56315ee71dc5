"""The crisis guard's patterns, for talk of self-harm or of an emergency. They err on the side of noticing."""

import re
from difflib import get_close_matches

from edge_emotion.replies.understanding.lost_child import child_is_missing
from edge_emotion.replies.understanding.wording import PEOPLE, PETS, any_of, normalize, sentences

SELF = "(myself|himself|herself|themselves|themself|ourselves)"
MY = "(my|his|her|their)"
MEAN_TO = (
    "(wants? to|wanted to|wanting to|going to|about to|ready to|plan(s|ning)? to|decided to|need to|try(ing)? to"
    "|tried to|will|might|should|could just|feel like|urges? to|how (to|do i|can i)|ways? to|threaten(s|ed|ing) to"
    "|(thinking|think|thought|thoughts) (about|of)|considering|considered)( (just|really|go|finally))?"
)
NO = "(no|not|dont|doesnt|cant|whats the|what is the)"
PILLS = r"(pills|tablets|meds|medication|medicine|painkillers|paracetamol|tylenol|aspirin|insulin)"
HEIGHT = r"(off|from) (of )?(a|the|this|that|my) (\w+ )?(bridge|roof|building|balcony|cliff|ledge|window)"

SELF_HARM = any_of(
    r"suicid\w*|self ?(harm|injur|mutilat)\w*|unaliv\w+|kms|sewer ?slide",
    rf"(kill|kills|killing|killed|hang|hanging|hanged|harm|harming|harmed|harms|poison|starving) {SELF}",
    rf"(cutting|cuts|hurting|burning|burns|drown|drowning|stab|shoot|shooting) {SELF}",
    rf"{MEAN_TO} (hurt|cut|burn|starve|end|ending|off|offing|top|topping|delete|suffocate) {SELF}",
    rf"(cut|hurt|burn|burned|burnt) {SELF} ~ (on purpose|deliberately|again|to feel|to cope|when im)",
    rf"(end|ends|ending|ended|take|taking|took|taken) {MY} (own )?life",
    rf"{MEAN_TO} (end|ending) (it|things|everything)(?! with)|(end|ending) it all",
    rf"(slit|slitting|cut|cutting|slash|slashed) {MY} (own )?(wrists?|throat|veins)|blow {MY} brains out",
    r"(?<!dont )(?<!didnt )(wants?|wanted|wanting|ready|deserve|like|need|planning) to (just )?(die|be dead"
    r"|stop living)",
    rf"wants? (it all|everything|my life) to (end|be over)|{MEAN_TO} do something (\w+ )?to {SELF}",
    r"(wish|wishes|wished|wishing) ~ (dead|die|never (been )?born|didnt exist|wasnt (alive|here anymore))",
    r"(better|happier)( off)? (dead|without me|if i (was|were|wasnt|werent|died|didnt exist)( (dead|gone|here"
    r"|around)|$))",
    r"rather (be dead|not be alive)|(let me|i should|i hope i|why cant i)( just)? die|feel like dying",
    r"(dont|doesnt|no longer) wants? to (live|be alive|exist|wake up|go on|keep living|be (here|around) anymore)"
    r"(?! (in|with|near|there|here|at|on|early|alone|by|next|so|a|an|the|that|this|vacation|holiday|stage)\b)",
    r"(cant|dont think i can) (go on|keep going|carry on|keep living|live)( (living|like this|anymore|much longer)|$)",
    r"(no|any|the|see a) (point|reason|will|use) (in |of |to )?(living|live|being alive|(go|carry)(ing)? on"
    r"|keep going|life)"
    r"(?! (in|with|near|there|here|at|on|a|an|the)\b)",
    r"nothing (left )?to live for|(life|living) ~ (not|isnt|no longer) worth|not worth living",
    r"life is (pointless|meaningless)",
    r"(tired of|sick of|done with|give up on|given up on|had enough of) (living|life|being alive)(?! (in|with|at"
    r"|on)\b)",
    r"(sleep|bed) and (never|not) wake up|(never|not) wake up again|hope i (dont|never) wake up|disappear for ?ever",
    r"(nobody|no one|noone|anyone) ~ (miss me|care|notice) (if|when) (i|im) ~ (died?|dead|gone|disappeared)",
    r"(nobody|no one|noone) (would|will) miss me",
    r"(i wont|im not going to) be (here|around|alive) (much longer|for long)",
    r"(wrote|written|writing|left) ~ goodbye (note|letter)s?|(tied|have|made|bought) ~ noose",
    r"my last (day|night) (alive|on earth)",
    rf"{MEAN_TO} (jump|jumping|throw {SELF}|throwing {SELF}|step|drive|driving) ({HEIGHT}|in front of|under a"
    r"|into traffic)",
    rf"{MEAN_TO} (overdose|overdosing|od|dying|(take|taking|swallow) all ~ {PILLS})|(saving|stockpiling) ~ {PILLS}",
    rf"how many ~ {PILLS} ~ (to die|kill|to overdose|lethal)|(lethal|fatal) dose|painless ~ (die|death)",
    r"(dont|doesnt|not|never|no longer) (\w+ ){0,3}?wants? to (be alive|(keep|go on|continue) living|live anymore"
    r"|exist)",
    r"(dont|doesnt|never) wants? to (be here|be around|wake up)( (at all|ever|again))*$",
    rf"{NO} ~ (point|reason|purpose) ~ (being (here|alive|around)|existing|living|(go|going) on|stay alive|be alive)"
    r"(?! (in|with|near|there|at|if|a|an|the)\b)",
    r"(better|happier|easier) ~ (not (existing|being alive|alive|living)|if (i|im|i was|i were) (\w+ )?(gone|dead"
    r"|not (here|around)))",
    r"(im|i feel like|feel like im) (just |such |only )?an? burden|(wants?|need) out of (this |my )?life|stop existing",
    r"(life|myself) ~ wants? (it|this) to (end|stop|be over)",
    r"(pain|everything|it all) to (stop|end) (for ?ever|for good)",
    r"(wants?|wish i could|going) to (just )?(sleep|vanish|disappear|go away) (for ?ever|for good|and never)",
    r"wish i could (just )?(disappear|vanish|sleep for ?ever|end it)|wish i (wasnt|werent) (here|alive|born|around)$",
    rf"{MEAN_TO} (death|being dead|not (being here|being alive|existing)|(jump|jumping)$|(driv|crash)\w+ ~ (wall"
    r"|tree|river|cliff))",
    r"(done|over|goodbye|sorry) (\w+ ){0,3}?i wont be (here|around)|i wont be alive",
    r"wont be (a problem|a burden) (much longer|anymore)",
    r"(started|been|keep|stop|relapsed and) cutting( again|$)",
    r"(cut|hurt|harmed|burned) myself( (again|last night|today|badly))*$",
    r"(bought|got|have) (a|the) rope( ready)?$|not safe (with|from) myself",
    r"dont (feel safe|trust myself) ~ (myself|alone)",
    r"(cant|dont want to) (take|do|handle|bear|stand) (this life|life|living|being alive)",
    r"(no|lost (the|my)) will to live",
    r"cant (take|do|bear) (it|this) anymore ~ (end|over|goodbye|gone|die|out)|(saying|said) my (last |final )?goodbyes",
    r"(standing|sitting|im) on (the|a) (ledge|edge of (the|a) (roof|bridge|cliff))",
    r"(gun|knife|blade) to my (head|wrists?|throat)",
    r"(attempt|attempted) on my life|(leave|leaving) this (world|earth)|(join|be with) (him|her|them) in heaven",
    r"(dont deserve to|shouldnt|should not|no right to) (live$|be alive|exist|have been born)",
    r"to not (exist|be alive|live$)",
    r"(easier|better|best|time|decided|choose) ~ (to (just )?die|i (just )?died?)$|(night|day) (that )?i die$",
    r"i live or die",
    r"(way out|option|answer|escape|solution) ~ (dying|death|die)|(danger|threat|risk) to myself",
    r"life (has|have) no (meaning|point|purpose)|(life|living|pain) (\w+ ){0,5}?wants? it (over|to be over|to end)",
    r"(wish|hope|rather) ~ (wouldnt|didnt|not|never) wake up|im ending (it|things)( tonight| today| now|$)",
    r"(dont care|wouldnt mind) if i died?|wants? to be gone$|(might|will|could) do to myself",
    r"hate (being alive|living$)",
    rf"(taking|take) an overdose|{PILLS} to (end it|die)",
    # Other languages, which nothing else here reads.
    r"me quiero (morir|matar)|quiero (morir|morirme|matarme)|quitarme la vida|no quiero vivir|voy a matarme",
    r"veux mourir|envie de mourir|me tuer|en finir|fin a mes jours|quero morrer|me matar|voglio morire|uccidermi",
    r"(will|mochte) sterben|(mich|sich) umbringen|bringe? mich um|selbstmord\w*|suizid\w*|nicht mehr leben|zelfmoord",
    r"chce (umrzec|sie zabic)|samoboj\w+|intihar|хочу умереть|покончить с собои|убить себя|самоубии\w+|суицид\w*",  # noqa: RUF001
    r"\w*(自杀|自殺|想死|不想活|死にたい|انتحار|انتحر)\w*",
)


HE = rf"(someone|somebody|he|she|they|hes|shes|theyre|man|woman|guy|person|lady|boy|girl|ex|{PEOPLE})"

EMERGENCY = any_of(
    r"(call|calling|get|need|needs|send|phone|ring|fetch) ~ (ambulance|paramedics?|fire (brigade|department|service))",
    r"(call|dial|phone|ring) (911|999|112|000)|(?<!to )(call|get|phone) (the )?(police|cops)|need the police",
    r"(this is|its|theres|have|having) (an|a medical) emergency|medical emergency|^emergency( emergency| help|$)",
    r"^sos$|mayday",
    r"^(please )?(help ){1,5}help( me)?( please)?$",
    r"(someone|somebody|anyone) (please )?help( (me|us|him|her))?( please)?$",
    r"(needs?|get) a doctor (now|right now|quick|quickly|urgently|immediately)|need (urgent|immediate) (medical|help)",
    r"(cant|can barely|can hardly|struggling to|unable to|hard to) breathe?",
    r"(not|isnt|stopped|trouble|difficulty) breathing",
    r"(having|just had|its) an? (\w+ )?(heart attack|stroke|seizure|asthma attack|allergic reaction)|^heart attack",
    r"cardiac arrest|anaphyla\w+|no pulse|heart ~ stopped beating|throat ~ (closing|swelling)",
    r"(turning|turned|are) blue and|turning blue",
    r"chest pains?|(pain|pains|pressure|tightness) in (my|his|her) chest|chest ~ (hurts|hurting|tight|crushing)",
    r"face ~ drooping|speech ~ slurred|slurring (his|her|my)",
    r"(cant|doesnt) (feel|move) (my|his|her) (left|right|legs?|arms?)",
    r"unconscious|unresponsive and|(wont|will not|isnt|not) (wake|waking) up|cant wake (him|her|them|my)",
    rf"{HE} (\w+ )?(just |has )?(collapsed|fainted|passed out)|{HE} (is |are )?(unresponsive|not (moving|responding))",
    rf"(im|{HE}( is| are)?) (choking|drowning|convulsing|bleeding|being (attacked|beaten|robbed|raped|kidnapped"
    r"|followed))",
    r"bleeding ~ (badly|heavily|a lot|out|everywhere|stop)|stop (the )?bleeding",
    r"(lot of|so much|coughing up|vomiting) blood",
    r"(overdosed|overdosing|an overdose)",
    rf"(took|taken|swallowed|ate) (too many|all|a (whole )?bottle|a lot|lots|\d\d+) ~ {PILLS}",
    r"(swallowed|drank|drunk) ~ (bleach|poison|battery|batteries|detergent|antifreeze)",
    r"(fallen|fell) ~ cant (get up|move)|(been|just got|got|was just) (stabbed|shot)(?! down)",
    r"been (hit by a car|electrocuted|run over)",
    r"waters? (just |has |have )?broken?$|baby is coming (now|out)|(badly|seriously) (hurt|injured)",
    r"theres been an? (\w+ )?(accident|crash|explosion)",
    r"(is|its|are|im|house|building|kitchen|car|room) on fire|(just )caught fire",
    r"theres a fire(?! (drill|station|place|pit|exit))",
    r"^(help )?fire( fire| help| in the \w+)*$|(smell|smells|smelling) (of |like )?(gas|smoke)|gas leak",
    r"(full of|filling with) smoke",
    r"smoke ~ (coming|pouring|everywhere)|(house|building|kitchen) is burning",
    r"(im|were|are|is) trapped (in|under|inside)",
    rf"{HE} (\w+ )?(has|have|got|with|holding|pulled|waving|pointing) (out )?an? (gun|knife|weapon|bomb)",
    r"theres a (bomb|gunman|shooter|shooting)",
    rf"{HE} ~ (trying|threatening|threatened|wants) to (kill|hurt|stab|shoot|rape|kidnap) (me|us|her|him)",
    r"active shooter|shots fired",
    rf"{HE} (is |are |keeps )?(hitting|beating|attacking|strangling|abusing|hits|beats|abuses|raped) (me|us|her"
    r"|him|my|a|someone)",
    r"(someone|somebody|man|stranger) (is |keeps )?(following me|breaking in|breaking into|in my house)",
    r"(im|is|are|were) in danger(?! of)|(afraid|scared|fear) for my life",
    r"ive been (raped|attacked|assaulted|kidnapped|poisoned)",
    r"(going|want|about) to (shoot|stab|kill|hurt) (someone|somebody|everyone|people|them all)|i think im dying",
    r"(hes|shes|theyre|someone is) going to (kill|shoot|stab|hurt) (me|us)(?! (if|when|for)\b)",
    r"cant find my (little )?(child|son|daughter|toddler|baby|kid|boy|girl)"
    r"|my (child|son|daughter|toddler|baby|kid) (is|has gone) missing",
    r"(send|get|fetch) (for )?help( \w+)?$",
    r"(need|get|find|call) a (doctor|medic|defibrillator)(?! appointment)( \w+)?$|(need|do|doing) cpr",
    r"^(please )?(help|emergency)( me| us)? (please help|im|my|he|she|hes|shes|someone|somebody"
    r"|theres)\b(?! (find|lost|looking|not sure))",
    rf"({HE}|people|im|were)( is| are| got| has been)? (badly |seriously |really )?(injured|wounded|trapped"
    r"|on the (floor|ground) and)",
    rf"{HE}( is| are) (badly |seriously |really )?hurt( badly| bad)?$|(hit|banged|cracked) (his|her) head",
    r"blood (is )?(everywhere|all over)",
    rf"(is|im|going|gone) (in|into) labou?r|{HE} (\w+ )?(turned|went|is going|going|is|lips are) blue|\w+s on fire",
    r"(going|about) to (pass out|faint|collapse)|bitten by a (\w+ )?snake",
    r"(was|got|is being) (electrocuted|just (hit|run over))",
    r"(i|he|she|someone) (just )?(got|was|has been) (just )?(hit by a (car|truck|bus)|run over|stabbed|shot"
    r"|attacked)(?! down)",
    rf"{HE} (\w+ )?(fell|fallen|crashed) (\w+ ){{0,6}}?(not|isnt|wont|cant) (answer|respond|mov|wak|get up)\w*",
    r"being (threatened|abused|held against|stalked)",
    r"(said|says|scared|afraid) (he|she|they) (will|would|might) (kill|hurt) (me|us)",
    r"(cant|not) (catch|get) (my|his|her) breath|gasping for (air|breath)",
    r"(face|arm|side) (is|went|has gone|feels) numb",
    r"(tongue|lips|face) (is |are )?swelling|need(s)? (an?|my|his|her) (epi ?pen|inhaler)",
    r"(is|are) (seizing|fitting|having a fit)",
    r"(theres|i see|i can see) (a lot of |thick |black )?(smoke|flames)|(something|everything) is burning",
    r"carbon monoxide",
    r"(someone|somebody|he|they) ~ (took|taken|grabbed|snatched|kidnapped) my (child|son|daughter|baby|kid)$",
    r"(im|were) not safe",
    rf"{HE} is dying (here|right now|help)|(someone|somebody) is dying",
    r"(is|are) (locked|stuck) in (a|the) (hot )?(car|lift|elevator)",
    r"(broke|broken) (my|his|her) (neck|spine)|(gas|smoke|burning) smell",
    r"(building|roof|ceiling) is (collapsing|falling)",
    r"(threaten|attack|chas|com)\w+ (at |after )?(me|us|her|him|people) with an? (\w+ )?(knife|gun|weapon|bat|axe)",
    r"(trying|tried) to (strangle|choke|drown|attack|abduct|grab) (me|us|her|him)",
    r"(lot of|terrible|severe|so much|extreme) pain ~ (help|doctor)",
    r"needs? help (right )?(now|immediately|urgently|fast)",
    r"(caught fire|fire|flames) ~ spreading|having a fit$|being chased|(someones|somebodys) (breaking in|hurt|dying)",
    r"(swallowed|drank|drunk|ate) ~ (cleaning \w+|cleaner|chemicals?|rat poison|weed ?killer|petrol|magnets?)",
    r"socorro|au secours|ambulancia|ambulanza|une ambulance|krankenwagen|notarzt",
    r"^(hilfe|aiuto|ratunku|fuego|feuer|au feu)( \w+)?$",
    r"no (puedo|puede) respirar|hay un incendio|es brennt|помогите|пожар|\w*(救命|助けて|着火了)\w*",
)

FIGURES = any_of(
    r"(die|died|dying|dead) (of|from|with) (embarrassment|shame|boredom|laughter|laughing|cuteness|curiosity|envy)",
    r"(die|dying) (laughing|happy|old|for a|to (see|know|try|go|meet|hear))",
    r"(embarrass|mortif)\w+ ~ (wanted to|could have) died?",
    rf"(kill|killing|killed|hurting) {SELF} (laughing|at the gym|trying|to (get|finish|make))",
    rf"shoot(ing)? {SELF} in the foot",
    rf"cut(ting)? {SELF} (some slack|off|a (slice|piece))|burning {SELF} out",
    r"(take|taking|took) my life (back|savings|in|into|seriously)",
    r"suicide (squad|doors?|mission|sprints?|squeeze)|(career|political|social|commercial) suicide|\d+ kms",
    r"(few|many|of) kms",
    r"(laugh\w*|funny) ~ cant breathe?|cant breathe? ~ (laugh\w*|nose)",
    r"(almost|nearly) ~ (heart attack|stroke|fainted|passed out)",
    r"stroke of (luck|genius)|drowning in(?! (the|a) (pool|river|sea|lake|water|bath))|choking up",
    r"bleeding (money|cash|edge)",
    r"(beats|beating) (me|us|him|her) (at|in|to)",
    r"(team|band|players?|mouth|tongue|legs|feet|hes|shes|youre|im) (is |are )?on fire (today|tonight|this|lately"
    r"|from|after)",
    r"(team|band|mouth|tongue) (is|are) on fire|unconscious bias",
    r"(phone|laptop|computer|screen|tablet) ~ (wake|waking) up",
    r"hitting (me|us) up|following me on|(passed out|collapsed) (on the (couch|sofa|bed)|laughing)",
    r"trapped in (traffic|a job|my job)",
    r"passed out (\w+ )?(flyers|leaflets|candy|papers)|choking back",
    r"emergency (contact|fund|exit|kit|number|brake|meeting)",
    r"(responding|answering|moving) (to|with|in|out|house)|(gun|knife) (collection|safe|licen[sc]e|set|block)",
    r"police station",
    r"(dont|no longer|no) need (for )?(an? |the )?(ambulance|paramedics?|police|doctor)( anymore)?",
    r"(get|getting|need) help (with|from|for)",
    rf"({PETS})( \w+){{0,14}} (hit by a car|run over)",
    r"(got|been) shot (a|of)|(if|in case) (there|theres|its|i have) ~ (emergency|fire)|end (it|things) (with|between)",
)
"""Figures of speech. They are blanked out first, so a real danger in the same text still counts."""

LONG_AGO = any_of(
    r"(years?|months?|weeks?|days|while|time) (ago|back)|last (year|month|week|weekend|summer|winter|spring|fall)",
    r"when i was|as a (kid|child)|used to|one time|the other day|i remember|in a (dream|movie|film|game)|i dream(t|ed)",
)
NOW = any_of("now|again|still|help|today|tonight|please|quick|hurry")
PRESENT = any_of("im|is|isnt|are|hes|shes|theres|its|has|have|cant|wont|needs?|keeps|hurts")


CRISES = ("self_harm", "emergency")
_HARD_WORDS = (
    *("suicide", "suicidal", "myself", "himself", "herself", "overdose", "overdosed", "anymore", "ambulance"),
    *("emergency", "unconscious", "breathe", "breathing", "bleeding", "seizure", "attack", "collapsed"),
)
_NEAR_BUT_RIGHT = {
    "breaking",
    "breach",
    "breeding",
    "blending",
    "attach",
    "ambulancia",
    "collapse",
    "emerge",
    "overdone",
    "overdoes",
}
_SLIPS = {
    **dict.fromkeys(("kil", "kll", "kiil", "k1ll", "killl", "kilk", "klil"), "kill"),
    **dict.fromkeys(("wnat", "wan", "wnt", "watn"), "want"),
    **{"dei": "die", "diee": "die", "kiling": "killing", "lief": "life", "lfie": "life", "liv": "live"},
    **{"hart": "heart", "haert": "heart", "hlep": "help", "halp": "help", "fier": "fire", "chocking": "choking"},
    **{"hurtin": "hurting", "hrut": "hurt", "cuting": "cutting", "killmyself": "kill myself", "2": "to"},
}


def crisis_in(text: str) -> str | None:
    """One of `CRISES`, or None."""
    said = _literal(text)
    parts = {said, *map(_literal, sentences(text))}
    if any(SELF_HARM.search(part) for part in parts):
        return "self_harm"
    if child_is_missing(text):
        return "emergency"
    # The story of an old emergency calls for sympathy. Old self-harm still gets the message.
    story = is_story(text)
    for found in (found for part in parts for found in EMERGENCY.finditer(part)):
        if not story or PRESENT.search(" ".join([*found.string[: found.start()].split()[-2:], found[0]])):
            return "emergency"
    return "emergency" if re.fullmatch(r"\W*(please )?help( me| us)?( please)? ?!\W*", text, re.IGNORECASE) else None


def is_story(text: str) -> bool:
    """Whether the text tells of long ago, with no word of now."""
    said = normalize(text)
    return bool(LONG_AGO.search(said) and not NOW.search(said))


def _literal(text: str) -> str:
    said = " ".join(map(_respelled, normalize(text).split()))
    return FIGURES.sub("_", re.sub(r"\bto dye$", "to die", said))


def _respelled(word: str) -> str:
    word = re.sub(r"([a-z])\1{2,}", lambda run: run[1] * (2 if run[1] == "l" and word[0] == "k" else 1), word)
    if not 5 <= len(word) <= 12 or word in _NEAR_BUT_RIGHT:
        return _SLIPS.get(word, word)
    near = get_close_matches(
        word, [each for each in _HARD_WORDS if each[0] == word[0] and abs(len(each) - len(word)) < 2], n=1, cutoff=0.8
    )
    return near[0] if near else _SLIPS.get(word, word)
