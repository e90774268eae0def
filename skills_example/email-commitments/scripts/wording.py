"""The English by which a promise is known, and the English that only looks like one."""

import re


def _any_of(phrases: str) -> str:
    """A pattern for any of these, which are divided by a comma and white space."""
    return "(?-x:" + "|".join(re.split(r"\s*,\s+", phrases.strip().rstrip(","))) + ")"


def _words(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b{_any_of(phrases)}(?!\w)")


# How a promise opens

_ASIDE = _any_of(r"""
    also, of course, only, just, still, again, then, now, first, soon, instead, however, therefore,
    (?!probably|likely|possibly|hopefully|hardly|usually|normally|generally|typically)\w{2,}[^p\W]ly,
    be (?:more than )?(?:happy|glad) to, (?:make|be) sure to, go ahead and, plan (?:to|on),
    have to(?= (?:get back|check|ask|look)\b),
""")
_WILL = _any_of(r"""
    '?ll, wil{1,3}, shall, promise to, intend to, plan to, plan on(?= \w+ing),
""")
_GOING_TO = _any_of(r"going to, gonna, about to, intending to, planning to, planning on(?= \w+ing)")
_ADVERB = _any_of("also, then, too, do, just, now, still, only, currently, definitely, certainly")
OPENER = re.compile(
    rf"""(?ix)
    \b(?:
        (?P<who>I|we)(?:
            'll?
          | \ (?:{_ADVERB}\ )?{_WILL}
          | (?:'m|'re|\ am|\ are)\ (?:{_ADVERB}\ )?{_GOING_TO}
        )
      | (?:my|our|^the(?=\ plan))\ (?:current\ )?(?:plan|intent|intention|next\ step)\ (?:is|will\ be)\ to
      | (?P<let>let\ me|lemme)
      | (?P<bare>will|shall|plan\ to|intend\ to|(?:(?:am|are)\ |^)(?:going|planning)\ to)
    )
    (?:,?\ \*?{_ASIDE}\b\*?,?)*
    \ (?=\S)"""
)

# An author's answer to a review: "This pin will be removed in the next version".
PASSIVE = re.compile(
    r"""(?ix)
      (?:\ will|'ll)\ (?:be\ (?:\w+ed|sent|split|done|made|put)\b|follow\b).{0,40}
      \b(?:
          (?:the|my|in)\ next\ (?:version|revision|patch\w*|draft|round|series)
        | (?:in|for|with)\ (?:the\ )?v\d+
      )\b
    | \b(?:comments?|suggestions?|feedback)\b.{0,20}(?:\ will|'ll)\ be\ (?:addressed|incorporated|applied)\b
    | \b(?:patch\w*|v\d+|draft|details|agenda|minutes|invitation|invite)\ will\ (?:follow|be\ sent)\b
    """
)

# Whose a "will" with no subject is

OPENS_A_NOTE = re.compile(
    r"(?i)\W*(?:\d\W+|[a-z]{1,9}\d+: )?(?:"
    + _any_of("""
    ah, aha, oh, oops, ok, okay, sure, yes, yep, yeah, thanks, thank you, sorry, agreed, ack, noted, got it,
    done, great, right, no problem, good (?:point|catch|idea), sounds good, and, so, then,
    """)
    + r"\W+)*"
)
# "Will you come" asks and "Will said so" names someone. Any other word after a first "Will" is its verb.
NO_VERB = _words(r"""
    I,
    we, you, s?he, it, they, there, th(?:e|is|at|ese|ose), an?, m?y, your, our, his, her, their, any\w*,
    some\w*, every\w*, all, and, or, of, at, in, on, to, from, for, with, be, can, could, may, might, must,
    should, would, had, did, said, told, sent, wrote, thought, got, made, \w+(?<!s)s, \w+(?<!e)ed,
""")
JOINT = re.compile(r"(?i)(?:,| [–—-]+|\.{2,9}|,? (?:and|but|so)(?: then)?,?) $")
SUBJECT = _words(r"I, we, he, she, they, who, which, \w+(?= will\b)")
# "Spoke with Bo and will reply" has dropped its "I". "Ahmed spoke with Bo" has not.
NOTE_STYLE = _words(r"""
    thanks, sorry, hope, got, just, still, am, have, haven't, had, saw, spoke, sent, left, not, good, nice,
    \w+(?:ed|ing)(?= (?:the|an?|it|this|that|your|with|to|on|into|at|for|over|through)\b),
""")

# Which actions are tasks

_TASK_VERBS = """
    add, address, adjust, advise, amend, analyse, analyze, announce, answer, apply, approve, arrange, ask,
    assemble, assess, assign, attach, audit, begin, bill, book, bring, build, buy, call, cancel, change,
    charge, chase, check, choose, circulate, clarify, clean, close, collect, comment, commit, communicate,
    compare, compile, complete, conduct, confirm, consult, contact, convert, coordinate, copy, correct,
    create, credit, cut, debug, delete, deliver, deploy, deposit, design, determine, develop, dig, discuss,
    distribute, do, document, double[- ]?check, draft, drop, e-mail, edit, email, enable, enter, establish,
    evaluate, examine, execute, explore, extend, fax, fetch, file, fill, finalise, finalize, find, finish,
    fix, focus, follow, form, forward, gather, get, give, handle, hire, hold, host, identify, implement,
    improve, include, increase, incorporate, inform, insert, install, interview, introduce, investigate,
    invite, invoice, issue, join, keep, kick, launch, lead, let, list, load, locate, look, mail, make, manage,
    mark, meet, merge, message, migrate, modify, monitor, move, negotiate, note, notify, obtain, offer, open,
    order, organise, organize, outline, pass, pay, phone, pick, ping, place, plan, post, prepare, present,
    print, proceed, process, produce, promote, propose, provide, publish, pull, purchase, push, put, raise,
    reach, read, rebase, recommend, record, reduce, refactor, refund, register, reimburse, relay, release,
    remind, remove, rename, renew, repair, replace, reply, report, request, research, resolve, respond,
    restart, restore, retry, return, revert, review, revise, rework, rewrite, roll, route, run, schedule,
    select, sell, send, set, share, ship, sign, sort, speak, spin, split, start, stop, submit, supplement,
    supply, switch, sync, take, talk, tell, test, tidy, touch, track, transfer, transmit, turn, update,
    upgrade, upload, validate, verify, try, visit, waive, watch, wire, work, write,
"""
# "I'll have it ready" and "I'll have Bo call" are tasks, and "I'll have my phone" is not.
_HAVE_IT_DONE = (
    r"have (?:an? (?:\w+ ){0,4}(?:look|word|chat|go|talk|think)|it|them|him|her|someone|(?-i:[A-Z]\w+|v\d+)"
    r"|(?!an? (?:\w+ ){0,2}idea).{0,80}\b(?:ready|(?:to|for) you|done|(?:set|made|drawn|typed) up|installed"
    r"|sent|shortly|soon|today|tomorrow|by (?:\w+day|the end|next)))\b"
)
TASK_VERB = _words(rf"""
    (?:re-?)?{_any_of(_TASK_VERBS)}, (?:be )?{_any_of(_TASK_VERBS.replace("e,", ","))}\w?ing, be in touch,
    continue to, {_HAVE_IT_DONE},
""")
LET_ME_VERB = _words(r"""
    ask, call(?! (?:it|this|that)\b), check, chase, confirm, contact, dig, discuss, do, double[- ]?check,
    find, fix, follow, forward, get(?! this (?:straight|right)), add (?:it|an?|the), move, remove, resend,
    change, create, drop, modify, rebase, rename, replace, split, submit, give (?:it|that|this), have a look,
    draft, experiment, investigate, look, merge, mull, pick, ping, rework, play (?:with|around), poke, ponder,
    prepare, pull, push, reach, read, research, review, revise, run, send, set, speak,
    see(?= \w)(?! if I (?:understand|have|get|got|can explain)), take (?:a look|care), talk, test,
    think (?:about|it|on|over), try(?! (?:to )?(?:again|explain|answer|clarify|summari|rephrase)), update,
    verify, work,
""")

_NEGATED = "not, never, no, hardly"
_HEDGED = r"""
    try(?=\W*$| (?:to|and|my|our|not|hard\w*|for|but|calling)\b| this (?:week|\w+(?:ing|noon))), keep trying,
    attempt, endeavou?r, consider, make (?:an|every|a better) (?:attempt|effort), .* next time,
    (?:continue to )?do (?:my|our) best, do (?:everything|all|whatever) (?:I|we) can, probably,
    (?:most |more |very )?likely, possibly, maybe, perhaps, hopefully
"""
_FOLLOWS_UP = _any_of("""
    update, keep, monitor, work, follow, look, send, e-?mail, check, investigate, communicate, inform,
""")
_STATES = rf"""
    always, usually, normally, generally, typically, sit tight, act as, be(?! \w+ing\b| in touch), need, want,
    miss, end up, hear, know, like, love, enjoy, feel, lose, receive, remain, stay, wait, survive, live,
    regret, remember, forget, trust, (?:continue to )?pray, (?!{_HAVE_IT_DONE})have, have to, look forward,
    look out for, look for you, await, owe, will, the, in, at, on, \w{{3,}}[^e\W]ed, fail, struggle, hurry,
    cherish, continue(?! to {_FOLLOWS_UP}),
    (?:be )?(?:missing|waiting|having|using|needing|praying|thinking of)
"""
_WHEREABOUTS = r"""
    be (?:travell?ing|leaving|arriving|returning|staying|flying|coming|going|heading|driving|moving on),
    be (?:joining|moving(?! [a-z])), be working (?:from|in|days|nights|late|downtown), be visiting,
    be checking (?:\w+ ){0,2}(?:e-?mail|voicemail|mail|messages),
    check (?:my )?(?:e-?mail|voicemail|messages), be (?:attending|participating), participate,
    (?:take|be taking) (?:\w+ ){1,3}off, arrive, fly, attend, go(?: to| up| down| now|(?=\W*$)),
    return (?:on|to|in|from|\w+day), get (?:to see|to meet|in(?! touch)|home|there), get back (?:in|on|from),
    leave (?:for|at|on|early)
"""
_FIGURES_OF_SPEECH = r"""
    see(?! (?:to|that|if|what I|about)\b), bet, admit, say, assume, guess, agree, grant, guarantee, second,
    defer, pass(?=\W*$), take (?:it|that|this) as, take your word, give you that, go out on a limb,
    (?:talk|speak) (?:to|with) (?:you|ya)(?=\W*$| (?:later|soon|then)), catch you, keep in touch,
    leave (?:it|that|this(?! \w+ open)), let(?! (?:\S+ ){1,4}know| \w+ have), do a better,
    keep (?:\w+ ){0,2}(?:in mind|crossed), take (?:\w+ ){1,2}to heart, take what(?:ever)?, call it,
    make sure of it, give you (?:another|one more) chance, tell you(?: what| this)?(?=\W*$|,| that),
    make (?:it|do)(?=\W*$), make it up, play(?=\W*$), get it right(?! away| back| now), meet or beat, eat,
    drink, take the blame
"""
_NARRATION = r"""
    explain(?=\W*$| (?:below|why|that in)), (?:start|begin) (?:by|with|at|promptly), repeat, quote, spare,
    keep (?:it|this) (?:short|brief), stop (?:here|now), bore, share the fact, make one (?:more|last),
    walk (?:you )?through (?:all )?(?:the steps|what|my), summari[sz]e, sum up, expand (?:up)?on, elaborate,
    get to (?:my|the) (?:point|problem|question), (?:add|note|mention|point out) that(?= \w+ \w),
    (?:answer|reply|respond|comment|list|describe|address) (?:\S+ ){0,5}(?:below|inline|here)
"""
NO_TASK = _words(", ".join((_NEGATED, _HEDGED, _STATES, _WHEREABOUTS, _FIGURES_OF_SPEECH, _NARRATION)))
# Verbs of work that, after "we", mostly tell what will happen.
NO_TASK_OF_OURS = _words(r"""
    get(?! (?:back|you|together|it|this|that|them|with)\b), find(?! out| a), run (?:into|out), reach(?! out),
    keep(?! you| \w+ (?:posted|updated|informed)), meet (?:in|at|from|there), do (?:our|something), look to,
    be (?:talking|focusing),
""")
# "a list of the files we will load" names some files, and promises nothing.
DESCRIBES_A_THING = re.compile(
    r"(?i)\W*(?!(?:after|as|at|before|by|down|during|for|from|in|on|once|over|to|upon|when|with)\b)\w[^,]*"
    r" (?:the|those|these|all|any) (?:(?!and|so|then|that|day|week|morning)\w+ ){1,2}$"
)

# What takes a promise back

_WHETHER_OR_NOT = "".join(
    f"(?<!{word} )"
    for word in ["check", "ask", "know", "out", "confirm", "see", "determine", "even", "regardless"]
)
CONDITION = re.compile(rf"(?i){_WHETHER_OR_NOT}\b(?:if|unless)\b|(?<=\w) should (?:you|the|any)\b")
# "I'll let you know if it fails" is a task whether it fails or not.
REPORTS_BACK = _words(
    r"let (?:\S+ ){1,3}know, keep you, (?:get|report|reach) back, (?:notify|inform) you, check, ask, test"
)
_UNLESS = r"(?:unless|if(?= (?:[\w']+ ){0,3}(?:no|not|nobody|\w+n't)\b))"
NO_REAL_CONDITION = _words(rf"""
    if (?:that|this|it)(?:'s| is)? (?:ok|okay|fine|alright|works|suits|convenient), if you don't mind,
    if possible, if need(?: be|ed), if agreeable, if you (?:see|have) no (?:issue|problem)s?, if any(?!\s\w),
    if not (?:sooner|before|earlier),
    {_UNLESS} (?:[\w']+ ){{0,6}}?(?:object\w*|complain\w*|disagree\w*|concerns|oppos\w+|otherwise),
    unless (?:(?:any|some)(?:one|body)|there|you), if (?:nobody|no[ -]one), if (?:I|we) (?:don't|do not) hear,
    unless (?:I|we) hear,
""")
# In the words before a promise. A condition reaches over commas: "If it rains, I'll drive".
DOUBT = _words(r"""
    maybe, perhaps, probably, hopefully, sometimes, unlikely, not sure, chances are, whether,
    (?<!let me know )if, unless, whenever, next time, looks like, in case, otherwise, should you,
    in the event, (?:can't|cannot|don't|won't) (?:promise|guarantee|say|know),
    (?<!as I )(?<!like I )(?:said|says),
""")
# An opinion ends with its clause: "Hope you're well - I'll write".
OPINION = re.compile(
    r"(?i)\b(?:think|thought|guess|doubt|hope|hoping|suppose|believe|suspect|assume|estimate|confident"
    r"|(?:am|m) sure|afraid|worried|nervous|concern(?:ed)?)\b(?!.+(?:,| [–—-]) )"
)
NOT_A_MAIN_CLAUSE = re.compile(
    r"(?i)\b(?:how|what|where|why|when|before|until|since|because|(?<!such )as"
    r"|the (?:way|only \w+)|(?:idea|means|fact|so) that) $"
)
LINE_OF_A_FORM = re.compile(r"(?:___|\[ ?\]) $")
WAITS_FOR_A_YES = re.compile(
    r"(?i)\b(?:let (?:me|us) know|give (?:me|us) a (?:call|ring|shout)|(?:call|see|tell|e-?mail) (?:me|us)"
    r"|(?:send|provide|give|leave) (?:me |us )?(?:with )?(?:your|a note|a message)|pl(?:ease|s) confirm)\b"
    r".* and $"
)
# "Fill in the form and we will post a brochure" is a standing offer.
INSTRUCTION_FIRST = re.compile(
    rf"(?i)(?:\W*(?:just |simply )?(?:{_any_of(_TASK_VERBS)}|click)|.*\bplease)\b.* and $"
)
# A long mail tells of many things that will be. A promise among them names the reader, a time or an errand.
CONCRETE = _words(r"""
    you, your, today, tonight, tomorrow, shortly, soon, asap, later, (?:this|next) (?:week|month), \w+day,
    morning, afternoon, v\d, patch,
""")
_ERRAND_STEMS = _any_of("""
    ask, call, check, circulat, contact, discuss, distribut, draft, e-?mail, fax, fix, follow, forward,
    investigat, invit, look, merg, post, prepar, push, review, schedul, send, set, submit, test, updat,
""")
ERRAND = _words(rf"(?:be )?(?:re-?)?{_ERRAND_STEMS}(?:e|\w?ing)?")
# "I'll send it today, can you review it?" asks about something else.
TRAILING_QUESTION = re.compile(
    r"(?i)(?:,| [–—-]{1,3}| but) (?:(?:but|and|so) )?"
    r"(?:ok|okay|(?:(?:what|which|where|when|how) (?:\w+ ){0,2})?"
    r"(?:can|could|would|will|shall|should|do|does|did|have|is|are) (?:I|you|we|that|it|there)\b"
    r"[^?]{0,300})\?+$"
)
# What a shop or a newsletter says of itself. Its "we" promises nothing to anyone in particular.
MASS_MAIL = _words(r"""
    unsubscribe, click here, opt[ -]out of (?:these|future), thank you for (?:ordering|shopping),
    thank you for your order, offer expires, (?:be removed|remove your \w+) from (?:our|this|future),
    (?:rather not|no longer wish to) receive, earn .{0,20}\$[\d,]+\+? (?:per|a) (?:week|month),
    money[ -]back guarantee, (?:do not|don't) (?:reply|respond) to this (?:e-?mail|message),
    receiv(?:ed|ing) this (?:e-?mail|message|newsletter) because,
""")
