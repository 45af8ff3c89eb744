"""A builder for a composed fleet of MMCloud jobs beside their opcenter.log."""

from tests.compose import Events, append, write

QUOTA, NO_SNAPSHOT, BAD_TYPE = "mmcloud.volume-quota", "mmcloud.no-snapshot", "mmcloud.unsupported-instance-type"


class Fleet:
    """A folder of jobs. Each method adds one that starts at the given time, and returns its id."""

    def __init__(self, folder, first_number=0):
        self.folder = folder
        self._number = first_number

    def __str__(self):
        return str(self.folder)

    def path_of(self, job_id):
        return self.folder / "work" / job_id

    def succeeded(self, start, user="ubuntu"):
        return self._save(self._started(start, user).become("Completed", 600))

    def over_quota(self, start, user="ubuntu"):
        events = self._started(start, user).leave(after=600)
        events.say("Failed to create volume via 10.1.2.3 with token=hunter2hunter2: VolumeLimitExceeded")
        return self._save(events.become("FailToComplete"))

    def lost(self, start, user="ubuntu"):
        """A job whose instance timed out and was preempted before any snapshot, and that ends with code 9011."""
        events = self._started(start, user)
        events.say(f"Failed to poll job status from {events.instance}, error: context deadline exceeded", 600)
        events.say(f"Instance {events.instance} is preempted, try to recover host").become("Floating")
        return self._save(events.say("No snapshots found for job to recover").arrive().restores(5).fail())

    def unlicensed(self, start, code=7042):
        events = self._started(start, "ubuntu").become("Floating", 600)
        events.say(f"Failed to get a seat for {events.instance}, limit {self._number} reached (code: {code})")
        return self._save(events.become("FailToComplete"))

    def with_bad_type(self, start, type="r7iz.2xlarge", user="ubuntu"):
        """A job whose events stop at its choice of a type. Only opcenter.log says what became of it."""
        events = self._started(start, user).leave(after=600)
        events.say(f"Determined instance params: Zone:us-east-1a,InstType:{type},CPU:8,Memory:64,OnDemand:false")
        self.log(events, "Failed to create new instance because: Unsupported instance type (code: 8149)")
        self.log(events, "Job completed, ready to reclaim job resource", "status=NoAvailableHost")
        return self._save(events)

    def log(self, events, message, keys=""):
        """Add a line about a job to opcenter.log."""
        self.folder.mkdir(parents=True, exist_ok=True)
        stamp = events.now.isoformat(timespec="milliseconds")
        append(self.folder / "opcenter.log", f'time="{stamp}" level=info msg="{message}" job={events.job_id} {keys}\n')

    def _started(self, start, user):
        self._number += 1
        events = Events(f"j{self._number:020}", start, host=self._number * 10)
        self.log(events, "Job submitted", f"user={user}")
        events.status = "Initializing"
        return events.say(f"Created instance {events.instance}(r5.xlarge-Spot) at us-east-1b").become("Executing")

    def _save(self, events):
        write(self.path_of(events.job_id), {"job.events": events})
        return events.job_id


def first_week(folder):
    """Three jobs over quota on 20 February 2024, two lost on the 21st, and two that succeeded."""
    fleet = Fleet(folder)
    for hour in (9, 8, 10):
        fleet.over_quota(f"2024-02-20T{hour:02}:00")
    for hour in (5, 4):
        fleet.lost(f"2024-02-21T{hour:02}:00")
    for hour in (6, 7):
        fleet.succeeded(f"2024-02-22T{hour:02}:00")
    return fleet


def second_week(folder):
    """Four jobs that chose a bad type on 27 February, two with an unknown error and one lost on the 28th."""
    fleet = Fleet(folder, first_number=100)
    for hour in (2, 8, 14, 20):
        fleet.with_bad_type(f"2024-02-27T{hour:02}:00", user="amara")
    for hour in (3, 9):
        fleet.unlicensed(f"2024-02-28T{hour:02}:00")
    fleet.lost("2024-02-28T12:00")
    for hour in (6, 7):
        fleet.succeeded(f"2024-02-29T{hour:02}:00")
    return fleet


def ids(*numbers):
    return [f"j{number:020}" for number in numbers]
