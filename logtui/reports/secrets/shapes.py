"""Patterns for the secrets and personal data that can be recognised by their shape alone.

Each entry is a kind of placeholder and a regular expression. If the expression has a group `value`, only that group
is replaced.
"""

_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_LONE_VALUE = r"(?P<value>[\w.~/+-]{8,}+=*+)(?![\w/+])"
"""A token that stands by itself, and is not the start of the next `name=value`."""
_KEY_ID = r"(?:A[KS]IA|AGPA|AIDA|AROA)[0-9A-Z]{16}"
"""The id of an AWS access key, user, group or role."""

SECRETS = [
    ("private-key", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<value>.+)"),
    # A line from the body of a key.
    ("private-key", r"^(?=\S*[a-z])(?=\S*[A-Z])(?=\S*[\d+/])[A-Za-z0-9+/]{60,76}={0,2}$"),
    ("tmate", r"[\w-]{8,64}@[\w.-]{0,64}tmate\.\w+|https?://[\w.-]{0,64}tmate\.\w+/t/\S+"),
    ("tmate", r"(?:ssh|web) session(?: read only)?: (?:ssh (?:-p ?\d+ )?)?(?P<value>[^\s\[]\S{7,})"),
    ("password", r"://[^\s/:@]{0,100}:(?!\d+/)(?P<value>\S{1,200})@"),  # in a URL
    (
        "signature",  # in a signed URL
        r"(?i)(?:[?&;]|u0026|%26|%3F)(?:x-(?:amz|goog)-(?:signature|credential|security-token)|signature|sig"
        r"|awsaccesskeyid)(?:=|%3D)(?P<value>[\w%+/=.~-]+)",
    ),
    # A key's id and then its secret, as in a CSV file of keys and in s3fs's password file.
    ("secret", rf"""\b{_KEY_ID}(?:["']?[:,;]["']?|["']?,?\s+["']?(?=[\w/+]{{40}})){_LONE_VALUE}"""),
    ("secret", r"(?<![\w/+=-])(?=[A-Z]*\d)[A-Z][0-9A-Z]{15,63}:(?=\S{0,40}[a-z])(?P<value>[\w/+=-]{16,})"),
    ("key", rf"\b{_KEY_ID}\b|\bAIza[\w-]{{35}}"),
    (
        "token",
        r"\b(?:gh[pousr]_|hf_|npm_|bk[a-z]{1,3}_)[A-Za-z0-9]{20,}|\b(?:github_pat_|glpat-|xox[abprs]-|sk-|pypi-)[\w-]{20,}",
    ),
    # A JSON Web Token, or the path of a Slack webhook.
    ("token", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|hooks\.slack\.com/services/(?P<value>[\w/]+)"),
    ("token", rf"""(?i)(?:\bbearer|authorization["']?: ?["']?(?:basic|token)) {_LONE_VALUE}"""),
    ("token", r"/t/(?P<value>\w\w-[0-9a-f-]{36})/"),  # in a conda channel's URL
    ("token", r"(?i)\bcookie: (?P<value>[\w.-]{1,60}=.+)"),
]

PERSONAL_DATA = [
    (
        "email",
        r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){0,8}\.(?!service\b)[A-Za-z]{2,}\b",
    ),
    (
        "ip",
        # Four numbers are also how some versions are written: gatk-4.2.6.1, cuda/12.2.0.1, x==4.3.0.0.
        r"(?<![A-Za-z0-9.])(?<![Vv]ersion )(?<![Vv]ersion[:=] )(?<![Vv]ersion=)(?<!==)(?!127\.0\.0\.1\b|0\.0\.0\.0\b)"
        r"(?:(?<![a-z0-9][/-])|(?=10\.|172\.|192\.))"
        rf"(?:{_OCTET}\.){{3}}{_OCTET}(?![A-Za-z0-9]|\.(?:\d|el\d|fc\d|amzn))",
    ),
    ("ip", rf"\b(?:ip|ec2)-(?P<value>(?:{_OCTET}-){{3}}{_OCTET})\b"),  # in a host name
    (
        "ip",  # IPv6
        r"(?i)(?<![\w:.])(?=[a-f:]{0,20}\d)"
        r"(?:(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?:[0-9a-f]{1,4}:){1,6}(?::[0-9a-f]{1,4}){1,6})(?![\w:])",
    ),
    (
        "user",  # in the path of a home folder
        r"(?<![\w-])(?<!v\d/)(?<!api/)(?:home\d?(?:/users)?+|[Uu]sers)[/\\]{1,2}(?P<value>\w[\w.@-]{0,63}(?<!\.))",
    ),
]
