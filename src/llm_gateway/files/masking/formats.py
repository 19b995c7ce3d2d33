"""Finds the secrets that their own form gives away, or the syntax around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .values import is_stand_in


class Format(NamedTuple):
    cue: str
    """Every match holds it. A text without it costs no search, and the pattern is not even compiled."""
    pattern: str
    """The secret is its group, or else all of it. Starting with a literal makes the search many times quicker."""


_WORD = r"""[^\s"'`\\]"""
_ARGUMENT = rf"""["']?((?<=")[^"\r\n]{{1,200}}|(?<=')[^'\r\n]{{1,200}}|{_WORD}+)"""
_OPTIONS = r"(?: [^\s|;&]{1,200}){0,12}?"
_RANDOM = r"(?=[\w-]{0,40}[A-Z\d])"  # Not a name made of words.

FORMATS = {
    "GitHub": Format("gh", r"gh[pousr]_[A-Za-z0-9]{20}[\w.-]*(?<!\.)"),
    "GitHub, fine-grained": Format("github_pat_", r"github_pat_\w{22,}"),
    "GitLab": Format("gl", rf"gl(?:pat|ptt|dt|rt|cbt|oas)-{_RANDOM}[\w.-]{{20,}}(?<!\.)"),
    "Anthropic and OpenAI": Format(
        "sk-", r"sk-(?:(?<![a-z]sk-)|(?<=\\[nt]sk-))(?:(?:ant|proj|svcacct|admin|or)-|[A-Za-z0-9]{12})[\w-]{8,}"
    ),
    "Stripe": Format("k_", r"k_(?<=[sr]k_)(?:live|test)_([A-Za-z0-9]{16,})"),
    "Stripe webhook": Format("whsec_", r"whsec_[A-Za-z0-9+/=]{24,}"),
    "AWS": Format("IA", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    "Google API": Format("AIza", r"AIza[\w-]{30,}"),
    "Google OAuth": Format("ya29.", r"ya29\.[\w.-]{20,}"),
    "Google client": Format("GOCSPX-", r"GOCSPX-[\w-]{20,}"),
    "Slack": Format("xox", r"xox[a-z]-\d[\w-]{9,}"),
    "Slack app": Format("xapp-", r"xapp-\d-[\w-]{20,}"),
    "Slack webhook": Format("hooks.slack", r"hooks\.slack\.com/[a-z]+/([\w/]{20,})"),
    "Discord webhook": Format("/api/webhooks/", r"/api/webhooks/\d+/([\w-]{40,})"),
    "Telegram": Format(":AA", r":(?<=\d{8}:)(AA[\w-]{30,})"),
    "npm": Format("npm_", r"npm_[A-Za-z0-9]{30,}"),
    "PyPI": Format("pypi-Ag", r"pypi-Ag[\w-]{30,}"),
    "Docker Hub": Format("dckr_", r"dckr_[po]at_[\w-]{20,}"),
    "Hugging Face": Format("hf_", r"hf_[A-Za-z0-9]{30,}"),
    "Groq": Format("gsk_", r"gsk_[A-Za-z0-9]{40,}"),
    "SendGrid": Format("SG.", r"SG\.[\w-]{16,32}\.[\w-]{30,}"),
    "Vault": Format("hvs.", r"hvs\.[\w-]{24,}"),
    "DigitalOcean": Format("_v1_", r"_v1_(?<=do[opr]_v1_)([0-9a-f]{64})"),
    "Shopify": Format("shp", r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    "age": Format("AGE-SECRET", r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    "JSON web token": Format("eyJ", r"eyJ(?:(?!eyJ)[\w-]){8,}+\.[\w-]{2,}+\.[\w.-]*(?<!\.)"),
    "private key in base64": Format("LS0tLS1CRUdJTiB", r"LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyB|PUEVO|FTkNS)[\w+/=]+"),
    # A password may hold a slash or an @ that nobody escaped. Digits before a slash are a port.
    "password in a URL": Format(
        "://",
        r"""://[^\s:/"'\[]{0,200}+:(?!\d+[/?#,])((?:(?!://)[^\s"<>@]){1,4000}+(?:@[^\s"'<>@/,]{0,200}+(?=@))*)@""",
    ),
    "token as a URL's user": Format("://", r"://([\w-]{20,}+)(?::x-oauth-basic|:)?@"),
    "bearer token": Format("earer ", r"earer (?=[\w.~+/-]{0,40}\d)([\w.~+/-]{16,}=*)"),
    "signed URL": Format("sig=", r"sig=(?<=[?&;]sig=)([\w%+/=-]{20,})"),
    "signed request": Format("Signature=", r"Signature=([\w%+/=~-]{20,})"),
    "curl": Format("curl ", rf"""curl{_OPTIONS} (?:-u ?|--user[ =])["']?[^\s:]{{0,200}}:({_WORD}+)"""),
    "mysql": Format("mysql", rf"mysql(?:dump|admin)?{_OPTIONS} -p{_ARGUMENT}"),
    "docker login": Format(" login ", rf" login(?<=docker login|podman login){_OPTIONS} -p {_ARGUMENT}"),
    "sshpass": Format("sshpass ", rf"sshpass -p ?{_ARGUMENT}"),
    "SQL": Format("PASSWORD '", r"PASSWORD '(?<= PASSWORD ')([^'\r\n]{1,200})'"),
    "MySQL user": Format("IDENTIFIED BY", r"IDENTIFIED BY '([^'\r\n]{1,200})'"),
    "GitHub Actions": Format("::add-mask::", rf"::add-mask::({_WORD}+)"),
}


def find(text: str) -> Iterator[tuple[int, int]]:
    for cue, pattern in FORMATS.values():
        if cue in text:
            for found in re.finditer(pattern, text):
                if not is_stand_in(found[group := found.lastindex or 0]):
                    yield found.span(group)
