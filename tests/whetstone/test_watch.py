from search.messages import Problem
from whetstone.runtime.supervisor.watch import Watch


class Subject:
    name = "The worker"
    running = False
    restarts = 0

    def is_running(self):
        return self.running

    def restart(self):
        self.restarts += 1
        raise Problem("The disk is full.")


def restart_times(watch, seconds):
    times = []
    for now in seconds:
        before = watch.subject.restarts
        watch.check(now)
        if watch.subject.restarts > before:
            times.append(now)
    return times


def test_the_pause_grows_to_a_limit_and_is_forgotten_after_a_stable_run(capsys):
    watch = Watch(Subject())
    # Each death is noticed a second after the restart; the pauses are 0, 1, 3, 7, 15, 30 and 30 seconds.
    assert restart_times(watch, range(100, 200)) == [100, 102, 106, 114, 130, 161, 192]
    assert "The disk is full." in capsys.readouterr().err

    watch.subject.running = True
    assert restart_times(watch, range(200, 300)) == []
    watch.subject.running = False
    assert restart_times(watch, [300]) == [300]
