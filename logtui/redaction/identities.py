"""The detectors of user names, IP addresses and cloud accounts, which are known by what stands around them."""

import operator
import re
from collections.abc import Iterator

from logtui.redaction.shapes import OCTET
from logtui.redaction.values import QUOTE, UUID, CharSpan

_NAME = r"(?P<name>[A-Za-z][\w.-]{0,63}+(?<![.-]))"
_LOGIN = r"(?P<name>[a-z][a-z\d_-]{1,31}+(?:\.[a-z\d]{3,}+)?)"
"""A name in the usual form of a login, for the places where any other word may stand too."""
_LOGIN_AS_WORD = rf"{_LOGIN}(?![\w(/=@]|\.\w)"
_IS = rf"(?:{QUOTE})?(?: ?[:=]>? *| {{2,}}[:=]? *)(?:{QUOTE}|<)?"
"""The separator between the name of a setting and its value."""
_SLASH = r"[/\\]{1,2}"

_USER_PLACES = [
    # In paths, perhaps below a folder that is named for an initial or a number.
    re.compile(
        rf"(?<![\w-])(?<!v\d/)(?<!api/)(?:homes?\d*(?:{_SLASH}users\b)?+|[Uu]sers\d?|people){_SLASH}"
        rf"(?:(?:[a-z]|[a-z]?\d+){_SLASH})?(?P<name>\w[\w.@-]{{0,63}}+(?<!\.))"
    ),
    re.compile(
        r"/(?:[a-z]?scratch\d*|nobackup|fsx|u|sd|(?<![a-z]/)user|user(?=/[a-z]/)|work\d?(?=/\d{5}/))/"
        rf"(?:(?:[a-z]|\d+|users?|gpfs|local)/)?{_LOGIN}(?![\w.])"
    ),
    re.compile(
        rf"(?:(?<![\w~>^=<])~(?=\w+/)|pytest-of-|hsperfdata_|torchinductor_|/usercache/|:user/|/AWSReservedSSO[\w-]+/){_NAME}"
    ),
    # In settings and commands.
    re.compile(
        r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
        r"(?i:(?:log|user)[ _.-]?name|e?user(?:[ _-]?id|/group)?|login|uid(?=\W+\w+;)|owner"
        r"|actor|submitter|requestor|principal)"
        rf"{_IS}{_NAME}(?! [a-z]+ [a-z])"
    ),
    re.compile(
        r"(?:--user(?:name)? |\bsu - |\bchown (?:-R )?|\bssh (?:-\S+ ){0,5}-l "
        rf"|\b(?:squeue|sacct|scancel|qstat|bjobs|sudo|ps|pkill|quota) (?:-\S+ ){{0,5}}-u ?){_LOGIN_AS_WORD}"
    ),
    # In messages.
    re.compile(rf"\b(?:[er]?uid=\d+\(|(?i:user(?:name)?|role|owner) (?:{QUOTE}|<)){_NAME}(?={QUOTE}|[>)])"),
    re.compile(
        r"(?:(?:\(|\b(?i:for|as|by|of|from|to|invalid|unknown|with) )[Uu]se?r|(?<![\w ])User"
        r"|\b(?:publickey|ed password) for|denied to"
        r"|\b(?i:submitted|started|cancell?ed|killed|triggered|launched|owned|logged in|running) (?:by|as)"
        rf"(?: user\b)?+):? {_LOGIN_AS_WORD}"
    ),
    # In an address for ssh, or a shell's prompt.
    re.compile(
        rf"(?<![\w.+/@:-]){_LOGIN}@[a-z][a-z\d-]{{1,63}}+(?=:[ ~/]|:$|'s | [~\w/]{{1,40}}\]|\s|$)(?<!@latest)(?<!@next)"
    ),
    re.compile(rf"(?<![\w.+/@:-]){_LOGIN}@\[ip-"),
    # In the listings of ls and squeue.
    re.compile(rf"(?<!\S)[-dl][-r][-w][-xs][-rwxst]{{6}}[.+@]? +\d+ +{_NAME}"),
    re.compile(rf" {_LOGIN} +(?:R|PD|CG|RUNNING|PENDING) +[\d-]+:\d\d"),
]
_ORDINARY_WORDS = """
    a account admin administrator agent an and another app are at build builder cache can ci code config data db
    default dev does env error false file files for from group groups guest has home id in input is job jobs lib local
    log logs may me mode must name namespace new none not null of on or out output owner project projects public
    request results run script service shared signal space src system temp test tests the this time tmp to true
    undefined unknown user users was who will with work worker you your
"""
_COMMON_LOGINS = """
    airflow appveyor centos circleci conda condor docker ec2-user git gitlab-runner hadoop jenkins
    jovyan linuxbrew mambauser mysql nobody node postgres root rstudio runner spark travis ubuntu vagrant vsts
"""
_IMPERSONAL = frozenset((_ORDINARY_WORDS + _COMMON_LOGINS).split())
_NO_NAME = re.compile(r"[\d.]+|.|.*\.(?:html?|php|json|txt|log|png|py|js|rb|sh)")
_INFLECTED = re.compile(r"[a-z]{3,}(?:ed|ing|tion)")

_AWS_ACCOUNT = r"(?P<name>\d{12})(?!\d)"
_AWS_REGION = r"-[a-z]{2}-[a-z]+-\d"
_PROJECT = r"(?P<name>[a-z][a-z\d-]{4,28}[a-z\d]|\d{6,})(?![\w-])"
_ACCOUNT_PLACES = [
    re.compile(rf"(?:\barn:aws[\w-]*:[\w-]*:[\w-]*:|amazonaws\.com/|{_AWS_REGION}-){_AWS_ACCOUNT}"),
    re.compile(rf"(?i:account|owner|principal|registry|aws)[A-Za-z_ ]{{0,8}}\W{{1,5}}{_AWS_ACCOUNT}"),
    re.compile(rf"(?<![\w.]){_AWS_ACCOUNT}(?=\.dkr\.|\.signin\.|{_AWS_REGION})"),
    # Google Cloud
    re.compile(
        rf"\bprojects/{_PROJECT}(?=/(?:locations|zones|regions|global|topics|secrets|datasets|serviceAccounts)|')"
    ),
    re.compile(
        rf"(?i:(?:gcp|google(?:.cloud)?|billing|quota).?project(?:.?id)?|project.?(?:id|number))(?:{_IS}| ){_PROJECT}"
    ),
    re.compile(rf"(?:\bgcloud .{{0,200}}?(?:--|set )project[= ]|docker\.pkg\.dev/){_PROJECT}"),
    re.compile(r"\b[Pp]roject:? ['\"\[]?(?P<name>[a-z][a-z\d-]{2,22}-\d{6}|\d{10,13})(?![\w-])"),
    re.compile(r"(?i)billing.?accounts?\W{1,4}(?P<name>[0-9A-F]{6}(?:-[0-9A-F]{6}){2})"),
    # Azure
    re.compile(rf"(?i)(?:subscriptions?|tenants?|microsoftonline\.com)(?:[ _-]?id)?\W{{1,4}}(?P<name>{UUID})"),
]

_FOUR_NUMBERS = re.compile(
    rf"(?<![A-Za-z0-9.])(?:{OCTET}\.){{3}}{OCTET}(?![A-Za-z0-9]|\.(?:\d|el\d|fc\d|amzn|post|dev))"
)
_NOBODYS_ADDRESSES = ("127.", "0.", "255.", "169.254.169.254")
_NETWORK_TOPIC = re.compile(
    r"(?i)(?<![a-z])(?:ips?|ipv4|inet|addr(?:ess)?|hosts?|hostname|connect\w*|port|peer|ssh\w*|ping|route|gateway|dns"
    r"|nameserver|resolv\w+|remote|source|src|client|listen\w*|bind)(?![a-z])"
)
_BEFORE_VERSION = re.compile(r"(?i)(?:version\W{1,3}|[=<>~]=? ?(?<!\w=)(?<!\w= )(?<! = )(?<!-> )(?<!=> )|\w[/-])$")
_BEFORE_LIKELY_VERSION = re.compile(
    r"(?<![\w-])(?!(?:from|to|at|on|for|of|by|via|with|is|and|in) )[A-Za-z][\w.+-]*(?: +\(?|[:_@])$"
)
_AFTER_ADDRESS = re.compile(r":\d|/\d{1,2}\b(?![./])")
_PRIVATE_ADDRESS = re.compile(r"10\.|172\.(?:1[6-9]|2\d|3[01])\.|192\.168\.")
_LARGEST_USUAL_VERSION = (30, 30, 30, 255)
_VERSION_REACH = 60


def ipv4_addresses(line: str) -> Iterator[CharSpan]:
    """Yield the span of each IPv4 address in a line, but not of versions such as `gatk-4.2.6.1`."""
    for found in _FOUR_NUMBERS.finditer(line):
        if not found[0].startswith(_NOBODYS_ADDRESSES) and not _is_version(found):
            yield CharSpan(*found.span())


def _is_version(found: re.Match[str]) -> bool:
    line = found.string
    before = line[max(0, found.start() - _VERSION_REACH) : found.start()]
    if _AFTER_ADDRESS.match(line, found.end()):
        return False
    is_small = all(map(operator.le, map(int, found[0].split(".")), _LARGEST_USUAL_VERSION))
    if _PRIVATE_ADDRESS.match(found[0]):
        return bool(re.search(r"(?i)version\W{1,3}$|==$", before))
    is_about_network = _NETWORK_TOPIC.search(line, max(0, found.start() - _VERSION_REACH), found.end() + _VERSION_REACH)
    if _BEFORE_VERSION.search(before):
        return is_small or not is_about_network
    return is_small and bool(_BEFORE_LIKELY_VERSION.search(before)) and not is_about_network


def user_names(line: str) -> Iterator[CharSpan]:
    """Yield the span of each personal user name in a line."""
    for span in _names(_USER_PLACES, line):
        name = line[span.start : span.end]
        is_in_sentence = line.endswith(" ", 0, span.start)
        if is_personal(name) and not (is_in_sentence and _INFLECTED.fullmatch(name)):
            yield span


def cloud_accounts(line: str) -> Iterator[CharSpan]:
    """Yield the span of each id of an account, project, subscription or tenant in a line."""
    return _names(_ACCOUNT_PLACES, line)


def is_personal(name: str) -> bool:
    """Whether a name may be somebody's own, and is no ordinary word or login that many machines have."""
    return name.lower() not in _IMPERSONAL and not _NO_NAME.fullmatch(name)


def _names(places: list[re.Pattern[str]], line: str) -> Iterator[CharSpan]:
    return (CharSpan(*found.span("name")) for place in places for found in place.finditer(line))
