"""The usual secret files. No model needs them, and whatever is read ends up in Claude's context."""

import re
from pathlib import Path

KEY_SAMPLE = 2000
"""A file is a key if one begins within this many characters."""
_PATHS = re.compile(
    r"""
    /(?: \.ssh | \.aws | \.gnupg | \.azure | \.kube | \.password-store | \.config/gcloud )/
    | /(?:
        [^/]*\.env | \.env[._-](?!example|sample|template|dist)[^/]* | \.envrc
        | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?
        | [^/]*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfvars)
        | [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.my\.cnf | \.git-credentials | \.htpasswd | \.vault-token
        | \.dev\.vars | \.dockercfg | \.s3cfg | \.boto | [^/]*kubeconfig | huggingface/token | proc/[^/]+/environ
        | \.?(?:[^/]*[._-])?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|xml|properties|conf|cfg))?
        | (?:client_secret|service[_-]account)[^/]*\.json
        | \.claude\.json | \.docker/config\.json | \.git/config | gh/hosts\.yml | llm-gateway/config\.toml | etc/shadow
    )(?:\.(?:gz|bak|backup|old|orig)|~)?$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----"
# A key under any name, also inside JSON. A log that merely mentions the header has no key after it.
_PRIVATE_KEY = re.compile(_HEADER + r"(?:\s|\\[nr]|[\w-]+: [^\n\\]*)*+[A-Za-z0-9+/]{40}")


def is_secret_path(path: Path) -> bool:
    return bool(_PATHS.search(str(path)))


def is_private_key(start: str) -> bool:
    return bool(_PRIVATE_KEY.search(start[:KEY_SAMPLE]))
