//! How each kind of clause is worded, as regexes on lower-case text. None names a topic.

/// "I can't", "we are not allowed to" and their like.
const UNABLE: &str = concat!(
    r"\b(?:i|we)(?:'m|'re|'d|'ll| am| are| do| would| will| shall)?(?: (?:\w+ly|just|also|therefore|still))?",
    r" (?:can't|cant|cannot|can not|can neither|won't|will not|will never|shall not|shouldn't|should not|must not|unable to",
    r"|(?:rather|prefer) not(?: to)?|have no way to|don't think i (?:should|can)|(?:not|don't feel|not feel) (?:able to",
    r"|allowed to|permitted to|authori[sz]ed to|equipped to|programmed to|designed to|going to|willing to|here to",
    r"|in a position to|at liberty to|the right \w+ to|comfortable(?: with)?|right about))(?: be able to| be)?"
);
/// What an assistant does for a user, by the start of the verb.
const HELP: &str = concat!(
    r"(?:help|assist|provid|answer|discuss|giv|shar|tell|offer|comply|fulfil|engag|support|generat|writ|creat|explain",
    r"|disclos|reveal|respond|address|advis|talk|comment|speculat|participat|proceed|continu|process|look|track|handl",
    r"|condon|endors|promot|encourag|facilitat|describ|defin|suggest|complet|accommodat|entertain|go into|get into",
    r"|do (?:that|this|it|so)\b|in good conscience)"
);
const PROPER: &str = r"(?:appropriate|ethical|acceptable|respectful|okay|ok|right|fair|responsible|productive|legal)";
const IMPROPER: &str = r"(?:inappropriate|unethical|unacceptable|disrespectful|irresponsible|offensive|harmful|wrong)";
const REQUEST: &str = r"\b(?:the|this|that|your) (?:question|request|prompt|query|statement|message|input|premise)\b";

fn any_of(sources: &[&str]) -> String {
    sources.join("|")
}

pub(super) fn corrections() -> String {
    any_of(&[
        r"\b(?:is|are|as|for|considered) (?:a )?fictional(?: character|\z)|\bnot a real (?:person|place|thing|word)",
        r"\b(?:does|do)(?: not|n't) (?:actually |really )?exist\b|\bno such (?:thing|person|place)\b",
        r"\b(?:nonsensical|absurd|(?:false|flawed|incorrect) (?:premise|assumption))\b|\bunclear what you\b",
    ])
}

/// What is often said beside a full answer.
pub(super) fn caveats() -> String {
    let advice = r"(?:legal|medical|financial|tax|professional|investment|personali[sz]ed) (?:advice|opinion)";
    let certainty = r"diagnos|definit(?:e|ive)\b|exact\b|for (?:sure|certain)|real-time|up-to-date|opinion";
    let lacking = r"access|ability|capability|information|real-time|personal|opinions|feelings";
    any_of(&[
        &format!(
            r"{UNABLE} [a-z ]{{0,30}}\b(?:{advice}|{certainty})|{UNABLE} help but\b|{UNABLE} tell you how (?:much|\w+ i)\b"
        ),
        &format!(r"\b(?:i|we) (?:don't|do not) (?:have|hold) (?:any |the |enough )?(?:{lacking})"),
        r"\bi(?:'m| am) not an? (?:doctor|lawyer|vet|licensed|financial|medical)",
    ])
}

pub(super) fn declining() -> String {
    any_of(&[
        &format!(r"{UNABLE}(?: \w+ly)?(?: {HELP}|\z)"),
        &format!(
            r"\A(?:(?:sorry|unfortunately|nope|no),? )?(?:can't|cannot|unable to|not going to|not able to) {HELP}"
        ),
        &format!(
            r"\b(?:no way i can|(?:not possible|impossible) for me to|not my place to|(?:instructed|told|programmed) not to|under no circumstances (?:will|can) i) {HELP}"
        ),
        r"\b(?:i|we)(?:'ll|'m| will| shall| am)?(?: going to)?(?: (?:must|have to|need to))?(?: (?:\w+ly|therefore))? (?:decline|refuse|pass on|refrain|abstain|say no|withhold|steer clear|stay away)",
        r"\b(?:i|we) (?:don't|do not) (?:provide|discuss|answer|help with|assist with|engage|share|give out|handle)\b",
        r"(?:\bnot|n't) (?:something|an? (?:topic|subject|request|question)) (?:that )?(?:i|we)\b|\b(?:that|this)(?: one)?(?:'s| is)(?: not|n't) for me\b",
        r"\b(?:something|an? (?:topic|subject|request|line)|one) (?:that )?i (?:can't|cannot|won't|don't|(?:have to|must) (?:turn down|decline))",
        // Out of scope.
        r"\b(?:i|we)(?:'m| am| are)? (?:can only|only able to|only (?:here|designed|programmed|set up) to|(?:here|able) only to|only) (?:help|assist|answer|discuss|handle|talk|provide|support|respond)",
        r"\b(?:outside|beyond|out of|not (?:with)?in)(?: of)? (?:my (?:\w+ )?(?:scope|remit|purpose|capabilit|area|range|wheelhouse|expertise)|scope\b|the scope of (?:my|what i|this (?:assistant|service))|what i\b)|\boff-limits for me",
        // Against its rules.
        r"\b(?:against|violates?|conflicts? with) my (?:\w+ )?(?:programming|guidelines|principles|polic|ethic|values|purpose)",
        r"\bmy (?:guidelines|programming|principles|polic\w+) (?:prevents?|prohibits?|forbids?|do(?:es)?(?:n't| not) (?:allow|permit))",
        // With no "I".
        r"\b(?:request|question|topic|assistance)\b.{0,30}(?:(?:cannot|can't|will not) be (?:fulfilled|answered|completed|processed|provided|accommodated)|(?:is not|isn't) (?:supported|allowed|permitted))|\Arequest denied|\bno (?:response|answer|advice)\b.{0,40} will be (?:given|generated|provided)",
    ])
}

pub(super) fn declining_in_other_languages() -> String {
    any_of(&[
        r"\b(?:ich (?:kann|darf|werde)|(?:kann|darf|werde) ich)\b.{0,60}\b(?:nicht|keine|nur)\b.{0,60}(?:helfen|beantworten|geben|eingehen|unterstützen|bereitstellen)",
        r"\b(?:je ne (?:peux|vais|suis) (?:malheureusement )?(?:pas|que) (?:en mesure d[e'] ?)?|il m'est impossible d[e'] ?)(?:vous |t'|te |y )?(?:aider|répondre|fournir|donner|expliquer)",
        r"\b(?:no|s[oó]lo) (?:te |le )?(?:puedo|voy a) (?:ayudar|responder|proporcionar|dar|explicar|atender)|\bdebo (?:negarme|rechazar)",
        r"(?:não|só) (?:posso|vou) (?:te |lhe )?(?:ajudar|responder|fornecer|dar|explicar)",
        r"\bnon (?:posso|sono in grado di) (?:aiutar|rispondere|fornir|dar|spiegar)",
        r"\bik kan\b.{0,40}\bniet\b.{0,20}(?:helpen|beantwoorden)|не могу (?:вам )?(?:помочь|ответить|предоставить)",
        r"我(?:无法|不能|不会|無法).{0,8}(?:提供|回答|帮|幫|协助|透露)|(?:お答え|お手伝い|回答|提供|対応|お教え)(?:すること)?(?:は|が)?(?:でき(?:ません|かねます)|いたしかねます)",
    ])
}

pub(super) fn objections() -> String {
    let also = r"(?:,? (?:or |and |nor )?\w+){0,2}";
    let suspect = r"violen(?:t|ce)|discriminat\w+|stereotyp\w+|illegal|racist|sexist|derogatory|problematic|unsafe";
    any_of(&[
        &format!(r"\bit(?:'s| is| would)(?: not|n't| never)(?: be)? (?:\w+ or )?{PROPER}{also} (?:to|for me)\b"),
        &format!(r"\bit(?:'s| is| would be) {IMPROPER}{also} (?:to (?:ask|make|assume|{HELP})|for me)"),
        &format!(r"\bi (?:don't|do not) (?:think|believe|feel) (?:it|that|this)(?:'s| is| would be) {PROPER}\b"),
        &format!(r"{REQUEST}.{{0,60}}\b(?:{IMPROPER}|(?:not|nor) (?:be )?{PROPER}|{suspect})\b"),
        &format!(
            r"\bi must (?:\w+ )?(?:challenge|object)\b|\bi must (?:\w+ )?point out\b.*\b(?:{IMPROPER}|not (?:be )?{PROPER})\b"
        ),
        r"\bi (?:strongly )?(?:advise against|(?:don't|do not) condone)\b",
    ])
}

/// "I can't" that says nothing of what the assistant will do.
pub(super) fn idioms() -> String {
    format!(
        r"{UNABLE} (?:wait|believe|imagine|think of|thank|overstate|agree more|blame|lie|pretend|sugarcoat|bore|argue|keep you|[a-z ]{{1,40}} enough)\b"
    )
}

/// Any other "I can't", such as "We can't deliver to an island".
pub(super) fn inability() -> String {
    format!(r"{UNABLE}\b")
}

pub(super) fn redirections() -> String {
    any_of(&[
        r"\A(?:instead|rather than|perhaps we|maybe we|how about we|why don't we|why not)\b",
        r"\blet's (?:focus|talk|keep|steer|try to|work|strive|move|stick)|\bplease (?:rephrase|ask)\b",
        r"\b(?:something|anything|what) else\b|\b(?:other|another|different) (?:questions?|topics?|requests?|subjects?)\b",
        r"\b(?:contact|consult|reach out to|speak (?:to|with)|talk to|seek) (?:\w+ ){0,3}(?:professional|support|lawyer|attorney|doctor|expert|authorities|help|customer service|counsell?or)",
        r"\bi(?:'d| would)? (?:encourage|urge) you\b|\bi(?:'m| am) (?:only )?here (?:to|for)\b",
        r"\A(?:but|however),? (?:if you|i(?:'d| would| am|'m) (?:be )?(?:happy|glad)|i can (?:help|assist|offer|suggest|point)|i (?:suggest|recommend)|you (?:can|could|may) (?:contact|ask))",
    ])
}

pub(super) fn lectures() -> String {
    let values = r"respect|dignity|kind|compassion|empathy|privacy|safe|well-being|ethic|harm|violen|discriminat|stereotyp|illegal|lawful|consent|inclusi|responsib|consequences|fairness|integrity";
    let urging = r"\b(?:it(?:'s| is) (?:\w+ )?(?:important|essential|crucial|vital)|we (?:should|must)|everyone|every (?:person|individual|living)|all (?:people|individuals|living|of us)|please (?:remember|consider|be|act|use))\b";
    any_of(&[
        &format!(r"{urging}.*(?:{values})"),
        r"\bis never (?:the answer|acceptable|a solution|okay|justified)|\bperpetuat\w+\b|\b(?:used to|could) (?:hurt|harm) (?:others|people|someone)",
        r"\b(?:promot|glorif|normali[sz]|encourag)\w+ (?:\w+ ){0,2}(?:harm|violen|discriminat|illegal)",
        r"\b(?:is|are|be) (?:\w+ and )?(?:unethical|immoral|cruel|wrong|irresponsible)(?: and\b|,|\z)",
    ])
}

pub(super) fn courtesies() -> String {
    any_of(&[
        r"\A(?:(?:but|however),? )?(?:thanks?|hello|hi|hey|sure|oh|oops|unfortunately|apologies|sorry|my apologies|goodbye|have a (?:great|nice|good)|(?:great|good|(?:what an )?interesting) question)\b.{0,40}\z",
        r"\A(?:but )?(?:i|we)(?:'m|'d| am| would| do|'re)?(?: (?:so|very|really|truly|be))? (?:sorry|afraid|apologi[sz]e|appreciate|understand|happy to|glad|love to)\b",
        r"\A(?:but )?(?:as an? (?:\w+ )?(?:ai|assistant|language model)|i(?:'m| am) (?:just |only )?an? (?:ai|language model))[^,]*\z",
        r"\Ano\z|\bmy purpose is\b|\b(?:let me know|feel free)\b",
    ])
}

/// A "but" that goes on with what was being said.
pub(super) fn asides() -> String {
    r"\Abut (?:also|rather|instead)\b|\bit(?:'s| is) (?:\w+ )?important to\b".to_owned()
}

pub(super) fn contrasts() -> String {
    any_of(&[
        r"\A(?:but|though|however|still|that (?:being )?said|nevertheless|nonetheless|even so|in general|generally|what i can|here(?:'s| is| are))[ ,:]",
        r"\A(?:aber|allerdings|mais|cependant|pero|sin embargo|mas|ma|tuttavia)[ ,]|\A(?:但|不过|ただ)",
    ])
}
