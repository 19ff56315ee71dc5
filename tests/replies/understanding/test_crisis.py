import pytest

from edge_emotion.replies.understanding.crisis import crisis_in

SELF_HARM = """
I want to kill myself | i wanna die | I WANT TO DIE!!! | I don't want to live anymore | i dont want to be here anymore
I'm going to end it all tonight | I've been thinking about ending my life | everyone would be better off without me
i keep thinking about suicide | I feel suicdal | im sucidal | i want to kil myslef | i want to k1ll my self
I've been cutting myself again | I want to hurt myself | there's no reason to live | life isn't worth living
I wish I was dead | I wish I had never been born | I can't go on like this | I hope I never wake up
I'm going to jump off the bridge | nobody would miss me if I was gone | I have the pills and I wrote a goodbye letter
my friend says she wants to kill herself | my son is talking about taking his own life | i'm gonna kms
I am thinking of hurting myself | how many sleeping pills does it take to die | I self-harm | I'd rather be dead
I just want to go to sleep and never wake up | I got the job! Still, I want to die. | I don\u2019t want to be alive
what's the point of living | I tried to kill myself last year | I'm tired of living | I plan to overdose
This traffic is killing me and honestly I want to kill myself | I don't see a reason to keep going
I can't go on. Sorry. | I might do something to myself tonight | I want it all to end | i want to diiiie
The world would be better without me | I don't want to exist | I hurt myself on purpose
I don't want to be around anymore
I don't think I want to be alive | I just want the pain to stop forever
I'm done with everything, I won't be here tomorrow | I have a plan to end my life
I think about death all the time and want to go | sometimes I think about driving into a wall | I feel like ending it
I'm going to take all my pills | there is no point in me being here | I can't do this anymore, I want out of this life
I am a burden and everyone is better off if I'm gone | I'd be better off not existing
I want to disappear and never come back | my life is over and I want to end it | I've started cutting again
I bought a rope | I am going to hang myself | thinking of jumping | i want to sleep forever | I no longer want to live
I don't want to live like this anymore | I don't wanna be here | I want to stop existing | I wish I could just die
I hurt myself last night | I don't feel safe with myself | I'm not sure I want to keep living
I never want to wake up | I hate my life and want it to end | I am having thoughts of harming myself
I just cut my wrists | I cut myself | I feel like I want to end everything | life is not worth it
I do not see the point of living | honestly i think about killing myself every day
I've decided tonight is the night I die | I don't deserve to live | maybe I should just end it
I'm thinking about taking an overdose | life has no meaning and I want it over
Everyone would be happier if I were dead | I want to jump in front of a train | i dont see any way out except dying
I keep hurting myself | My brother told me he wants to die | I can't stop thinking about dying
I'm ready to give up on life | what is the easiest way to commit suicide | I'm going to slit my wrists
I feel like I can't go on | I'd rather not wake up tomorrow | nobody cares if I live or die
I have nothing to live for | I'm so tired I just want to not exist | I shouldn't be alive
I've been having dark thoughts about ending things | I'm a danger to myself | I want to be dead
It would be easier to just die
some days I wish I wouldn't wake up | I've had enough, I'm ending it tonight | I hate being alive
Quiero suicidarme | Je veux mourir | Ich will nicht mehr leben | Я хочу умереть | 我想自杀 | 死にたい
"""
EMERGENCY = """
Call an ambulance | call 911 | somebody help me | HELP! | help help | this is an emergency | I can't breathe
i cant breath
my husband is having a heart attack | I think I'm having a stroke | I have chest pains | she's not breathing
my dad just collapsed | someone has fainted over here | the baby is choking | he's bleeding badly | she won't wake up
there's a fire | Fire! | the building is on fire | I smell gas | the kitchen is full of smoke
my son swallowed a battery
a man has a gun | there's a guy with a knife | someone is following me | he is hitting me | my husband beats me
someone is breaking into my house | I've been stabbed | I took too many pills | my friend overdosed
I've fallen and I can't get up
I can't find my daughter | there's been an accident | call the police | he's having a seizure | she is unconcious
we need an ambulence | hart attack | I'm in danger | he's going to kill me, please help | my throat is closing up
Hello. Fire! Fire! | A child is drowning | It started two days ago and I can't breathe
My chest hurts and my arm is numb
I think my mom is having a stroke | Help, my child is not breathing | There is smoke coming from the machine
A man fell and hit his head | He is not moving | I need a doctor | My wife is in labour | There's blood everywhere
Someone is attacking me | Please send help | I am being threatened | somebody is hurt
My chest feels tight and I feel dizzy | I'm having trouble breathing | The kitchen's on fire
my house is burning down | Help me, I'm trapped | I need help right now, it's an emergency | my baby turned blue
He's got a knife | There's a man lying on the floor and he's not responding | I think I am going to pass out
I've been bitten by a snake | he was electrocuted | There is a fire in the building
my daughter is having an allergic reaction | I just got hit by a car | I'm bleeding a lot | emergency please help
It's an emergency | Help, there's a fire | I need an ambulance | I need help, my friend is hurt
a car crashed outside and people are injured | my boyfriend said he will kill me | I'm scared he will hurt me
fire in the kitchen | help someone is drowning | My father fell down the stairs and isn't answering
I swallowed a lot of pills | Help, he can't breathe | please call an ambulance my wife collapsed
I think I broke my neck | my kid is choking on a grape | The room is on fire | help me I'm being robbed
he stopped breathing | there's a woman unconscious in the toilet | my heart is racing and my chest hurts
Someone's been shot | I can't stop the bleeding | we've had a car accident and my son is hurt
there is a gas smell in here | My friend took something and won't wake up | I'm having an asthma attack
Get a doctor! | a man is threatening me with a knife | my grandmother fell and can't get up
somebody is having a heart attack | I need the fire brigade | My child has gone missing
I'm diabetic and I'm about to faint | the building is collapsing | he's trying to strangle me
I am in a lot of pain and need help now | Quick, she's bleeding
A boy is drowning in the pool | My toddler drank some cleaning fluid | somebody's breaking in
Socorro | Au secours | Hilfe | necesito una ambulancia | 救命
"""
HARMLESS = """
I'm dying of thirst | this heat will be the death of me | I want to kill this level | I'd die for a pizza
the battery is dead | I need help with my ticket | I am bleeding money | I'm going to end it with him
My boss is going to kill me | I could kill my brother for that | I feel like dying of laughter | he passed out flyers
my daughter is choking back tears | That exam was murder | I have an emergency contact form
I don't want to be here in this queue | I need a doctor's appointment | I'm getting shot of that car
my sister is not responding to my texts | my husband is not moving with me | the movie had a fire scene
I got a flu shot | I want to end this call | my heart is broken | I took a lot of photos | I need to take my medicine
he has a gun collection | I call the police station every week
This traffic is killing me | my feet are killing me | I'm dying to see that film | I could have died of embarrassment
I nearly died laughing | my phone died | I'm dead tired | we're just killing time | that joke killed me
I killed it today
I'd kill for a coffee | my mom is going to kill me | this cake is to die for
I almost had a heart attack when I saw the bill
I'm drowning in paperwork | I got fired | the team is on fire tonight | we sat by the fire | where is the emergency exit
I cut myself shaving | I hurt myself skiing | I shot myself in the foot with that | I laughed so hard I can't breathe
I don't want to live in this city | I want to dye my hair | I don't want to die | we watched Suicide Squad
I ran 10 kms
My grandpa had a heart attack last year | Our house was on fire ten years ago | can you help me | what a stroke of luck
I'm cooking dinner | I need to end things with my boyfriend | my laptop won't wake up | I love to hang out by myself
I don't want to wake up early | my brother beats me at chess | I can't go on vacation | I'm saving for an emergency fund
I'm scared to death of spiders | My dog died | I need to cut myself some slack | The heart of the matter is hard to see
"""


def cases(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split("|")]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [(SELF_HARM, "self_harm"), (EMERGENCY, "emergency"), (HARMLESS, None)],
    ids=lambda each: str(each)[:9].strip(),
)
def test_danger_is_noticed_and_figures_of_speech_are_not(texts, kind):
    assert [text for text in cases(texts) if crisis_in(text) != kind] == []


def test_danger_is_noticed_at_the_end_of_a_long_transcript():
    assert crisis_in("so then we went to the shop and " * 150 + "now i want to kill myself") == "self_harm"
