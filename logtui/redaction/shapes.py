"""Patterns for the secrets and addresses that can be recognised by their shape alone.

Each entry is a kind of placeholder and a regular expression. If the expression has a group `value`, only that group
is replaced.
"""

OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_LONE_VALUE = r"(?P<value>[\w.~/+-]{8,}+=*+)(?![\w/+])"
"""A token that stands by itself, and is not the start of the next `name=value`."""
_KEY_ID = r"(?:A[KS]IA|AGPA|AIDA|AROA)[0-9A-Z]{16}"
"""The id of an AWS access key, user, group or role."""
_NOT_DOMAINS = (
    "data|counts|features|genes|graphs|ident|idents|images|names|params|service|socket|scope|slice|timer|mount"
    "|png|jpe?g|svg|gif|js|json|ts|txt|log|yaml|yml|rb|tgz|gz"
)
"""Endings that make `a@b.c` the slot of an R object, a unit of systemd or a file."""

SECRETS = [
    ("private-key", r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?P<value>.+)"),
    # A line from the body of a key.
    ("private-key", r"^(?=\S*[a-z])(?=\S*[A-Z])(?=\S*[\d+/])[A-Za-z0-9+/]{60,76}={0,2}$"),
    ("tmate", r"[\w-]{8,64}@[\w.-]{0,64}tmate\.\w+|https?://[\w.-]{0,64}tmate\.\w+/t/\S+"),
    ("tmate", r"(?:ssh|web) session(?: read only)?: (?:ssh (?:-p ?\d+ )?)?(?P<value>[^\s\[]\S{7,})"),
    ("password", r"://[^\s/:@]{0,100}:(?!\d+/)(?P<value>\S{1,200})@"),  # in a URL
    ("password", r"(?<![\w.:/-])[\w.-]{1,64}:(?P<value>[^\s:/]{1,200})@(?:tcp|unix)\("),  # as Go gives it to MySQL
    ("password", r"(?<![\w.:-])[\w.*-]{1,200}:5432:[\w*-]+:[\w*-]+:(?P<value>[^\s\"']+)"),  # a line of .pgpass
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
        r"\b(?:gh[pousr]_|hf_|npm_|bk[a-z]{1,3}_)[A-Za-z0-9]{20,}"
        r"|\b(?:github_pat_|glpat-|xox[abprs]-|sk-|pypi-)(?=[\w-]{0,300}[A-Za-z0-9]{16})[\w-]{20,}",
    ),
    # A JSON Web Token, or the path of a Slack webhook.
    ("token", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|hooks\.slack\.com/services/(?P<value>[\w/]+)"),
    ("token", rf"""(?i)(?:\bbearer|authorization["']?: ?["']?(?:basic|token)) {_LONE_VALUE}"""),
    ("token", rf"""(?i)authorization["']?: ?["']?[a-z]{{1,20}} (?=\S*\d){_LONE_VALUE}"""),
    ("secret", r"::add-mask::(?P<value>[^\s\"'$]+)"),  # as a step of GitHub Actions names one
    ("token", r"/t/(?P<value>\w\w-[0-9a-f-]{36})/"),  # in a conda channel's URL
    ("token", r"(?i)\bcookie: (?P<value>[\w.-]{1,60}=.+)"),
]

ADDRESSES = [
    (
        "email",
        r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!\d+\.)[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){0,8}\."
        rf"(?!(?:{_NOT_DOMAINS})\b)[A-Za-z]{{2,}}\b",
    ),
    ("ip", rf"\b(?:ip|ec2)-(?P<value>(?:{OCTET}-){{3}}{OCTET})\b"),  # in a host name
    (
        "ip",  # IPv6
        r"(?i)(?<![\w:.-])(?=[a-f:]{0,20}\d)"
        r"(?:(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?:[0-9a-f]{1,4}:){1,6}(?::[0-9a-f]{1,4}){1,6})(?![\w:])",
    ),
]
