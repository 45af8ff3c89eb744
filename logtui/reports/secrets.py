"""What secrets and personal data look like. Where a pattern has a group named `value`, only that is replaced."""

_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_QUOTE = r"""(?:b?\\?["'])?"""
_NOT_A_SECRET = r"(?!\[[a-z-]+-\d+\]|\[REDACTED|\*{3}|(?:none|null|nil|true|false)\b|b?\\?[\"']|\$\{?[A-Z_]+\b)"
_BARE = r"""(?:(?!,\w{2,30}=|\]\w{1,10}://)[^\s"'&])"""  # up to the next option, as in [key=…,secret=…]s3://
_VALUE = rf"""{_NOT_A_SECRET}(?P<value>(?<=")[^"\\]{{1,500}}|(?<=')[^']{{1,500}}|{_BARE}{{1,4000}}(?<![,;)]))"""
_PASSWORD = r"(?:passw(?:or)?d|passphrase|_pass|_pwd)"
_KEY = r"(?:api|access|private|account|licen[sc]e)[_-]?key"
_NAME = rf"(?:{_PASSWORD}|secret|token|credentials?|{_KEY})(?:[_-]?(?:key|id|base)){{0,2}}"
_GOES_ON_AS_PROSE = r"(?![a-z]{1,20}(?: [a-z]|$))"  # "credentials: no such file"

PATTERNS = [
    ("private-key", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<value>.+)"),
    ("private-key", r"^(?=\S*[a-z])(?=\S*[A-Z])(?=\S*[\d+/])[A-Za-z0-9+/]{60,76}={0,2}$"),
    ("tmate", r"[\w-]{8,64}@[\w.-]{0,64}tmate\.\w+|https?://[\w.-]{0,64}tmate\.\w+/t/\S+"),
    ("tmate", r"(?:ssh|web) session(?: read only)?: (?:ssh (?:-p ?\d+ )?)?(?P<value>[^\s\[]\S{7,})"),
    ("password", r"://[^\s/:@]{0,100}:(?!\d+/)(?P<value>\S{1,200})@"),
    (
        "signature",
        r"(?i)(?:[?&;]|u0026|%26|%3F)(?:x-(?:amz|goog)-(?:signature|credential|security-token)|signature|sig"
        r"|awsaccesskeyid)(?:=|%3D)(?P<value>[\w%+/=.~-]+)",
    ),
    ("key", r"\b(?:A[KS]IA|AGPA|AIDA|AROA)[0-9A-Z]{16}\b|\bAIza[\w-]{35}"),
    (
        "token",
        r"\b(?:gh[pousr]_|hf_|npm_|bk[a-z]{1,3}_)[A-Za-z0-9]{20,}|\b(?:github_pat_|glpat-|xox[abprs]-|sk-|pypi-)[\w-]{20,}",
    ),
    ("token", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|hooks\.slack\.com/services/(?P<value>[\w/]+)"),
    ("token", r"""(?i)(?:\bbearer|authorization["']?: ?["']?(?:basic|token)) (?P<value>[\w.~+/=-]{8,})"""),
    ("token", r"(?i)\bcookie: (?P<value>[\w.-]{1,60}=.+)"),
    ("secret", rf"(?i){_PASSWORD}: +(?P<value>[a-z]+)$"),
    ("secret", rf"(?i){_NAME}{_QUOTE} {{0,20}}(?:=>? {{0,20}}+|: {{0,20}}+{_GOES_ON_AS_PROSE}){_QUOTE}{_VALUE}"),
    (
        "secret",
        rf"(?i)(?:--[\w-]{{0,30}}{_NAME}|aws_\w{{0,20}}{_NAME}|login \S{{1,60}} password)"
        rf"{_QUOTE},? {_QUOTE}(?!-){_VALUE}",
    ),
    ("secret", rf"(?i)<{_NAME}>(?P<value>[^<]{{1,500}})"),
    ("password", rf"\b(?:(?:float|docker|podman) login|sshpass|mysql\w{{0,8}})\b.{{0,200}}? -p ?{_QUOTE}(?i:{_VALUE})"),
    ("password", r"""\bcurl\b.{0,200}? (?:-u|--user) ["']?[^\s:]{1,100}:(?P<value>[^\s"']+)"""),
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
    ("ip", rf"\b(?:ip|ec2)-(?P<value>(?:{_OCTET}-){{3}}{_OCTET})\b"),
    (
        "ip",
        r"(?i)(?<![\w:.])(?=[a-f:]{0,20}\d)"
        r"(?:(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?:[0-9a-f]{1,4}:){1,6}(?::[0-9a-f]{1,4}){1,6})(?![\w:])",
    ),
    (
        "user",
        r"(?<![\w-])(?<!v\d/)(?<!api/)(?:home\d?(?:/users)?+|[Uu]sers)[/\\]{1,2}(?P<value>\w[\w.@-]{0,63}(?<!\.))",
    ),
]

_ORDINARY_NAMES = {
    "user",
    "root",
    "admin",
    "ubuntu",
    "centos",
    "data",
    "test",
    "job",
    "jobs",
    "work",
    "build",
    "runner",
    "shared",
}


def is_distinctive(value: str, is_user_name: bool) -> bool:
    """Whether the same text elsewhere must be the same secret, and not a word or a number that happens to match."""
    if is_user_name:
        return len(value) > 2 and not value.isdecimal() and value.lower() not in _ORDINARY_NAMES
    return len(value) >= 12 or (len(value) >= 6 and not value.isalpha() and not value.isdecimal())
