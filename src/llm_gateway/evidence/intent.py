"""What sort of thing a question asks for, whatever it is asked of."""

import re
from dataclasses import dataclass

from .clean import folded

_FAILURE = re.compile(
    r"\b(?:fail\w*|errors?|errored|exceptions?|crash\w*|broken?|breaks?|breaking|wrong|panic\w*|traceback|fatal|red"
    r"|problems?|died?|abort\w*|flaky|root cause|(?:not|n't) (?:work|pass|build|compile|start)\w*|fehl\w+|absturz"
    r"|pass(?:ed|ing)?|succe(?:ed|ss)\w*|green"
    r"|échec|échou\w+|erreurs?|fall[óoa]\w*|falh\w+|errore?s?|erros?|ошибк\w+|упал\w*|сбо\w+)\b"
    r"|n't (?:it |this )?(?:work|pass|build|compile|start)|失敗|失败|错误|錯誤|报错|エラー|실패|오류|에러"
)
# The signs of failure stand for these. As words, they would match every other line of a run's output.
_OF_ANY_RUN = re.compile(
    r"\b(?:fail(?:s|ed|ing|ures?)?|errors?|wrong|problems?|pass(?:ed|ing)?|succeed(?:ed)?|ci|runs?|build|job|logs?"
    r"|pipeline|workflow|tests?|step|go|went|caused?|reason|root|output|happened)\b",
    re.IGNORECASE,
)
_WHY = re.compile(r"\b(?:why|what (?:happened|went|failed|broke)|warum|pourquoi|por qué|почему)\b|なぜ|为什么")
_TIME = re.compile(
    r"\b(?:when|times?|timestamps?|dates?|how long|wann|quand|cuándo|когда)\b|\d:\d\d|\d{4}-\d\d|いつ|何时|时间"
)
_USES = re.compile(
    r"\b(?:callers?|call sites?|usages|uses of|references to|(?:who|what|which \w+) (?:calls?|uses?|imports?))\b"
    r"|^where (?=.* (?:called|used|imported|referenced)\W*$)"
    r"|(?<= )(?:called|used|imported|referenced) (?:from|anywhere)\b",
    re.IGNORECASE,
)
_OF_USE = re.compile(r"\b(?:called|used|imported|referenced)\W*$", re.IGNORECASE)
_COMMAND = re.compile(
    r"^\W*(?:please )?(?:describe|explain|find|give|list|show|summari[sz]e|tell) (?=\S)", re.IGNORECASE
)


@dataclass(frozen=True)
class Intent:
    text: str
    names_failure: bool
    """It is about one only if it is asked of a run's output."""
    asks_why: bool
    about_time: bool
    about_uses: bool

    @classmethod
    def parse(cls, text: str) -> "Intent":
        lower = folded(text)
        found = (bool(pattern.search(lower)) for pattern in (_FAILURE, _WHY, _TIME, _USES))
        return cls(text, *found)

    @property
    def subject(self) -> str:
        """Whose words are looked for."""
        return _COMMAND.sub("", self.text)

    @property
    def what_is_used(self) -> str:
        """Of "callers of refund", it is "refund" that the code will hold."""
        return _OF_USE.sub("", _USES.sub(" ", self.subject))

    @property
    def subject_in_a_run(self) -> str:
        return " ".join(word for word in self.subject.split() if not _OF_ANY_RUN.fullmatch(word.strip("?!.,")))
