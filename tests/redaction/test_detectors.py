"""What redaction replaces and what it leaves, on secrets that are all composed."""

import random
import re
import string

import pytest

from logtui.redaction.redactor import Redactor
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.job_markdown import job_report
from tests.compose import SAMPLE_JOBS, SAMPLES, Events, failed_job, session, write

BASE_62 = string.ascii_letters + string.digits
BASE_32 = string.ascii_uppercase + "234567"
RANDOM = "Hq4wXr7TnZ2kLb9Vd"
SHA = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"


# Where the place alone says that the value is a secret, so that it may be any word.
CERTAIN = r"""
float submit -a opcenter -u admin -p @ -i img
/opt/memverge/bin/float -p @ show -j abc
mmfloat list -p=@
float sbatch --job 'a b' --dataVolume [size=10]:/data -O @
Command '['float', '-a', 'opcenter', '-p', '@', 'show']' returned non-zero exit status 1.
{"cmd":["float","-p","@","show"]}
[float, -u, admin, -p, @, show]
bash -c "float -p @"
float secret set ANYTHING @
float config set security.adminPass @
az login -u a -p @
srun docker login -p @
apptainer remote login -u a -p '@' docker://registry
sshpass -p @ ssh -p 22 host
mysql -uroot -p@ db
redis-cli -h db -a @ ping
ldapsearch -x -D cn=admin -w @
sqlcmd -S db -U sa -P @
curl -sSuuser1:@ x
curl --user "user1:@" x
lftp -u user1,@ ftp.x
smbclient //h/s -U user1%@
mc alias set m http://h minio @
htpasswd -bc file user1 @
echo @ | docker login --password-stdin
docker login --password-stdin <<< "@"
echo -n "@" > ~/.passwd-s3fs
CREATE USER a IDENTIFIED BY '@';
ALTER USER a WITH PASSWORD '@';
Server=x;Pwd=@;Port=1
PGPASSWORD=@ psql
DB_PASSWORD_2=@
GITHUB_TOKEN_RO=@
SSE_KEY=@
SLURM_JWT=@
GITHUB_PAT=@
apikey=@&x=1
-Dspark.hadoop.fs.s3a.secret.key=@
setenv API_TOKEN @
machine h login user1 password @
--client-secret @ -v
api key = @
AWS Secret Access Key [None]: @
db:  adminPass: @
password<TAB>@
The password is @.
password <- "@"
token<<-'@'
Sys.setenv(API_TOKEN = "@")
cfg[["secret"]] <- "@"
ENV["API_TOKEN"] = raw"@"
password::String = "@"
Dict(:token => "@")
os.environ['API_TOKEN'] = '@'
os.environ.setdefault("API_TOKEN", "@")
password: str = f"@"
password = <TRIPLE>@<TRIPLE>
token := `@`
password = “@”
{"name": "DB_PASSWORD", "value": "@"}
{\"SecretString\":\"@\"}
ParameterKey=DBPassword,ParameterValue=@
<password>@</password>
<param name="db_password">@</param>
$FLOAT_BIN submit -a opcenter -p @
7z x -p@ a.7z
The password is set to @
"@" -> token
get(url, auth=("user1", "@"))
auth = HTTPBasicAuth('user1', '@')
set_api_key("@")
{"password": @}
<entry key="db.password" value="@"/>
<name>fs.s3a.secret.key</name><value>@</value>
"""
# Where the value has to look like a secret too.
LIKELY = r"""
key=@
key: @
--key @
"auth": "@"
Signature=@
Using token @
Password for admin: @
MYTOKENVALUE=@
tool -u user1 -p @ && ssh host
float submit --cmd 'a; b' -p @
float login -p@
wandb login @
AKIAIOSFODNN7EXAMPLE,@
bucket:AKIAIOSFODNN7EXAMPLE:@
Q3AM3UQ867SPQQA43P2F:@
"""
USERS = r"""
cannot open /scratch/NAME/out.h5
/global/homes/u/NAME/sim
/work2/08114/NAME/run
C:\Users\NAME\Temp
/tmp/pytest-of-NAME/x
SLURM_JOB_USER=NAME
UserId=NAME(1001) GroupId=lab(100)
{"userName": "NAME"}
uid=1001(NAME) gid=100
squeue -h -u NAME
Job 7 (user NAME, account lab) is held
submitted by user <NAME> in cluster
NAME@login2: Permission denied (publickey).
[NAME@login2 ~]$ ls
-rw-r--r-- 1 NAME lab 12 Jan  4 a.txt
"""
HARMLESS = f"""
HEAD is now at {SHA[:40]}
{SHA[:32]}  reads.fastq.gz
Cache restored from key: Linux-pip-{SHA}
Cache restored from key: v2-deps-21a9dbf49a06
work/3f/{SHA[:30]} /var/lib/overlay/{SHA}/merged
RequestId: {RANDOM}
Running version 9.6.0-{SHA[:40]}
undefined symbol: _ZN3c104cuda9SetDeviceEi memcpy@GLIBC_2.14
premap 0x007fd0bac57000-0x007fd0bac5b000
MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ ACGTTGCAACGTTGCAACGT
Patient001_tumor Float64x2 parseHTTP2FrameHeader Timeout300ms
at Outer$Inner2.run java.lang.Object@1b6d3586 lodash@4.17.21
Error in obj@meta.data: icon@2x.png
GATK 4.2.6.1 bcl2fastq (3.1.0.2) nvidia-cudnn-cu12 8.9.2.26
Unable to locate credentials: us-east-1
loading sk-learn-compatible-estimator-v2
User defined signal 1 for user input
GET /users/index.html
size 228579328123 bytes
KeyError: 'x'
KeyError: 'sample_01'
InvalidTokenException: Signature2024
sha256: {SHA}
cache key: deps-{SHA}
gpg: key 1655A0AB68576280: public key imported
NoSuchKey: The specified key does not exist. Key: results/sample1.bam
duplicate key value violates unique constraint "users_pkey1"
sort_key=name max_tokens=512 tokenizer=bert-base-uncased token_type=bearer
PWD=/srv/run1 PATH=/opt/tool2/bin SSH_KEY=/etc/keys/id1 PASSWORD_FILE=/run/db1
--- PASS: TestLogin2024 (0.00s)
passed=12 pass=3 bypass=cache1
FATAL: password authentication failed for user "app"
Invalid password: must be at least 8 characters
error: --password is required
AWS_SECRET_ACCESS_KEY is not set
SyntaxError: Unexpected token 'else'
secret "db-creds" not found
token = get_token(user)
connect(password=args.password)
float submit -p *** && mkdir -p out
float submit -p $MMC_PASSWORD
could not convert string to float: 'NA'
nextflow run x -profile float -params-file p.json
ssh login -p 2222
squeue -u root -p gpu_a100
docker run -u 1000 --name mysql -p 3306:3306 img
Failed to get token for job k3v9x2mq7hwd4tn8bz5rc
TOKEN= ./run.sh
INFO:botocore.credentials:Found credentials from IAM Role: worker-role-1
error reading secret: AccessDeniedException
Error: secret "regcred-v2" not found
Join mismatch for the following entries: key=SAMPLE_01 values=[a.bam]
def connect(self, password: Optional[str] = None):
Token expires: 2024-03-04T11:00:00Z
token_type=Bearer auth_method=oauth2
"""


def forms(text):
    return text.strip().replace("<TAB>", "\t").replace("<TRIPLE>", '"' * 3).split("\n")


@pytest.mark.parametrize("form", forms(CERTAIN))
def test_a_value_in_a_secrets_place_is_replaced_and_nothing_else(form):
    for secret in ("tulip", "Tr0ub4dor!", RANDOM):
        line = f"12:00:01 {form}"
        assert Redactor()(line.replace("@", secret)) in (line.replace("@", f"[{k}-1]") for k in ("secret", "password"))


@pytest.mark.parametrize("form", forms(LIKELY))
def test_a_random_value_near_a_hint_is_replaced(form):
    assert RANDOM not in Redactor()(form.replace("@", RANDOM))


@pytest.mark.parametrize("line", forms(HARMLESS))
def test_errors_checksums_ids_and_code_stay_readable(line):
    assert Redactor()(line) == line


@pytest.mark.parametrize(
    ("line", "redacted"),
    [
        ("PASSWORD=abc&d;e,f(g x=1", "PASSWORD=[secret-1] x=1"),
        ("password: correct horse battery user: a", "password: [secret-1] user: a"),
        ("DB_PASSWORD=my dog has fleas", "DB_PASSWORD=[secret-1]"),
        ("+ DB_PASSWORD='it'\\''s' x", "+ DB_PASSWORD='[secret-1]' x"),
        ('{"secrets": ["one", "two"]}', '{"secrets": ["[secret-1]", "[secret-2]"]}'),
        ('user, password = "a", "b"', 'user, password = "[secret-1]", "[secret-2]"'),
        ("[accesskey=AKIAIOSFODNN7EXAMPLE,secret=abc]", "[accesskey=[key-1],secret=[secret-1]]"),
        ('password="a \\" b" x', 'password="[secret-1]" x'),
        ("password='cut off here", "password='[secret-1]"),
        ("password: hunter22 was rejected", "password: [secret-1] was rejected"),
        ("float -p 'two words' list", "float -p '[password-1]' list"),
    ],
)
def test_a_value_is_replaced_to_its_end(line, redacted):
    assert Redactor()(line) == redacted


@pytest.mark.parametrize("line", ["  password tulip", "    -pTulip \\"])
def test_a_password_on_a_line_of_its_own_is_replaced(line):
    assert "ulip" not in Redactor()(line)


@pytest.mark.parametrize("line", ["password required", "    -pthread \\", "    -p8080:80 \\"])
def test_what_only_resembles_such_a_line_stays(line):
    assert Redactor()(line) == line


def test_a_report_holds_no_secret_and_redacting_it_again_changes_nothing(logtui, tmp_path):
    lines = [form.replace("@", f"{RANDOM}{n}") for n, form in enumerate(forms(CERTAIN) + forms(LIKELY))]
    write(tmp_path, {"a.log": "\n".join([*lines, "KeyError: 'x'", ""])})
    out = logtui(tmp_path / "a.log", "--markdown", "--no-fold").out
    assert (RANDOM[:6] in out, "KeyError: 'x'" in out, out.count("[password-") > 20) == (False, True, True)
    once = list(map(Redactor(), lines))
    assert list(map(Redactor(), once)) == once


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [(BASE_62, 16), (BASE_62 + "+/", 40), (BASE_62 + "-_", 32), ("0123456789abcdef", 32), (BASE_32, 32)],
)
def test_nearly_every_random_word_is_replaced(alphabet, length):
    chance = random.Random(0)
    words = ["".join(chance.choices(alphabet, k=length)) for _ in range(300)]
    assert sum(word in Redactor()(f"got {word} back") for word in words) <= 9


@pytest.mark.parametrize(
    "word", ["Tr0ub4dor!x", "Summer2024!", "Maple8821xq", "Xjvesciz772_x7", "P@ssw0rd123", "Tr0ub4dor&3", "Welcome@123"]
)
def test_a_word_like_a_password_is_replaced(word):
    assert Redactor()(f"tool ['etl', '{word}'] failed") == "tool ['etl', '[maybe-secret-1]'] failed"


@pytest.mark.parametrize("name", SAMPLE_JOBS)
def test_no_id_of_a_sample_is_taken_for_a_secret(name):
    with session(SAMPLES / name) as opened:
        replacements = job_report(opened, MarkdownWriter(Redactor())).replacements
    assert [each.value for each in replacements if each.is_guess] == []


def test_a_word_that_is_called_a_checksum_anywhere_stays_everywhere():
    assert Redactor().together([f"got {SHA}"]) == ["got [maybe-secret-1]"]
    assert Redactor().together([f"got {SHA}", f"sha256:{SHA}"]) == [f"got {SHA}", f"sha256:{SHA}"]


@pytest.mark.parametrize("form", forms(USERS))
def test_a_users_name_is_replaced_and_a_common_account_is_not(form):
    assert Redactor()(form.replace("NAME", "user7x")) == form.replace("NAME", "[user-1]")
    assert Redactor()(form.replace("NAME", "runner")) == form.replace("NAME", "runner")


def test_a_slow_pattern_is_named_and_nothing_is_written(refusal, config, tmp_path):
    write(config, {"config.toml": "[redact]\nproject = '(a|aa)+$'\n"})
    write(tmp_path, {"a.log": f"ERROR: {'a' * 80}!\n"})
    message = refusal(tmp_path / "a.log", "-o", tmp_path / "report.md")
    assert "config.toml: [redact] project: '(a|aa)+$' takes too long" in message
    assert [path.name for path in tmp_path.iterdir()] == ["a.log"]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("id AKIA{}", "EXAMPLEEXAMPLE00"),
        ("aws_secret_access_key = {}", "exampleEXAMPLE/example+example"),
        ('{{"password": "{}"}}', "two words"),
        ("run --db-password {} -v", "hunter2x"),
        ("http://host:8888/lab?token={}", "0123example"),
        ("https://b.s3.example/o?X-Amz-Signature={}&x=1", "0a1b2c3d4e"),
        ("postgres://app:{}@db/x", "hunter2x"),
        ("Authorization: Bearer {}", "abc.def-ghi"),
        ("ssh session: ssh {}@nyc1.tmate.io", "AbCdEfGh1234"),
        ("web session: https://tmate.io/t/{}", "AbCdEfGh1234"),
        ("mail {}@lab.example.org", "some.one"),
        ("aws_secret_access_key     = {}", "exampleEXAMPLE/example"),
        ("aws configure set aws_secret_access_key {}", "exampleEXAMPLE/example"),
        ("o?a=1\\u0026X-Amz-Signature={}", "0a1b2c3d4e"),
        ("Command ['tool', '--password', '{}']", "hunter2x"),
        ("password: b'{}'", "hunter2x"),
        ("password: {}", "hunter"),
        ("DB_PASS=ab;{}", "hunter2x"),
        ("postgres://app:a/{}@db", "hunter2x"),
        ("docker login -u app -p {} registry", "hunter2x"),
        ("/home/users/{}/x", "user42"),
        ("worker_{}.log", "10.1.2.5"),
        ("on {}:443", "10.20.3.9"),
        ("host=ip-{}.ec2.internal", "10-20-0-107"),
        ("from {}", "2001:db8::8a2e:370"),
        ("File home/{}/out.rds", "user42"),
        ("Call to namenode/{}:8020 failed", "203.0.113.52"),
        ("arn:aws:iam::{}:role/batch", "123456789012"),
        ("{}.dkr.ecr.us-east-1.amazonaws.com/img", "123456789012"),
        ("projects/{}/locations/us-central1/jobs/a", "lab-prod-7"),
        ("/subscriptions/{}/resourceGroups/a", "0f16ab97-27d0-2c8c-7e78-f93c37e11025"),
        ("Authorization: Splunk {}", "0f16ab97-27d0-2c8c-7e78-f93c37e11025"),
        ("sqlplus -s etl/{}@PROD", "tulip"),
        ("etl:{}@tcp(db:3306)/lims", "tulip"),
        ("POST https://chat.example/hooks/T01/{}", RANDOM),
        ("send: 'AUTH PLAIN {}\\r\\n'", RANDOM),
        ("NEO4J_AUTH=neo4j/{}", "Ycuveiji992_x7"),
        ("job 7 failed: ['tool', 'run', '{}']", SHA[:40]),
        ("db:5432:lims:etl:{}", "tulip"),
    ],
)
def test_secrets_are_replaced(text, secret):
    assert secret not in Redactor()(text.format(secret))


@pytest.mark.parametrize(
    "text",
    [
        "Failed to load credentials: no such file or directory",
        "pad_token=None, Unexpected token: identifier",
        "gatk-4.2.6.1 gatk4==4.3.0.0 cuda/12.2.0.1",
        "git@github.com GET /api/v1/users/list hf_hub_download_with_retry_wrapper",
    ],
)
def test_what_only_looks_secret_stays(text):
    assert Redactor()(text) == text


def test_sizes_versions_and_ids_stay():
    text = "job k3v9x2mq7hwd4tn8bz5rc i-0aa11bb22cc33dd44 Version: 3.17.1.2 size 228579328"
    text += " at 10:20:30.5 std::bad_alloc 5.10.0.1.el8"
    assert Redactor()(text) == text


def test_one_value_has_one_placeholder_everywhere(logtui, tmp_path, config):
    write(config, {"config.toml": "[redact]\nproject = 'PRJ-\\d+'\n"})
    events = Events().float(3).say("Mounted /data/user42/PRJ-77").fail()
    failed_job(tmp_path, "File home/user42/out has bad size 2 (expect 1)", events)
    out = logtui(tmp_path, "--markdown").out
    assert "user42" not in out
    assert "**Details:** `home/[user-1]/out`" in out
    assert "/data/[user-1]/[project-1]" in out
    assert "user42" in logtui(tmp_path, "--markdown", "--no-redact").out


def test_redaction_stops_at_the_end_of_an_option():
    redacted = Redactor()("--dataVolume [accesskey=AAAA1111,mode=rw,secret=hunter6]s3://b:/data")
    assert redacted == "--dataVolume [accesskey=[secret-1],mode=rw,secret=[secret-2]]s3://b:/data"


def test_any_jumble_of_these_forms_is_redacted_without_fault():
    pieces = re.findall(r"\w+|\W", CERTAIN + LIKELY + HARMLESS)
    chance, redact = random.Random(0), Redactor()
    for _ in range(3000):
        starts = (chance.randrange(len(pieces)) for _ in range(4))
        line = "".join("".join(pieces[start : start + chance.randint(1, 8)]) for start in starts).replace("\n", " ")
        assert RANDOM not in redact(f"DB_PASSWORD='{RANDOM}' {line}")[:35]
