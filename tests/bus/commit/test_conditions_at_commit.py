import pytest

from ontobus import ConditionFailed

OPEN = {"title": "x", "status": "open"}


@pytest.fixture
def bound(office):
    opened = []

    def connect(**conditions):
        office.skill("tasks", reads=["Task", "Person", "Project"], writes=["Task", "Project"], **conditions)
        opened.append(office.connect("tasks"))
        return opened[-1]

    yield connect
    for connection in opened:
        connection.close()


def test_a_present_ref_must_resolve(bound):
    skill = bound(preconditions=["Task.assignee must exist"])
    skill.create("Task", OPEN | {"assignee": "p1"})
    for properties in (OPEN, OPEN | {"assignee": "nobody"}):
        with pytest.raises(ConditionFailed, match=r"SKILL.md:\d+  Task.assignee must exist"):
            skill.create("Task", properties)


def test_a_precondition_never_blocks_its_own_repair(office, bound):
    office.run("update", "--id", "t1", "--unset", "assignee")
    skill = bound(preconditions=["Task.assignee must exist"])
    with pytest.raises(ConditionFailed):
        skill.update("t1", {"title": "y"})
    assert skill.update("t1", {"assignee": "p1"}).properties["assignee"] == "p1"


def test_a_precondition_compares_prior_values(bound):
    skill = bound(preconditions=["Task.status == open"])
    skill.update("t1", {"status": "done"})
    for write in (lambda: skill.update("t1", {"status": "open"}), lambda: skill.delete("t1")):
        with pytest.raises(ConditionFailed):
            write()


def test_a_failed_postcondition_rolls_everything_back(office, bound):
    skill = bound(postconditions=["Created Task has status=open"])
    before = office.log.read_bytes()
    with pytest.raises(ConditionFailed, match="step 2"), skill.transaction() as tx:
        tx.create("Task", OPEN)
        tx.create("Task", OPEN | {"status": "done"})
    assert office.log.read_bytes() == before
    assert skill.update("t1", {"status": "done"}).properties["status"] == "done"


def test_linked_and_named_entities_are_subjects(bound):
    bound().create("Project", {"name": "Old", "status": "archived"}, id="old")
    skill = bound(preconditions=["Project.status == active"])
    skill.create("Task", OPEN)
    for write in (
        lambda: skill.relate("t1", "part_of", "old"),
        lambda: skill.update("t1", {"project": "old"}),
    ):
        with pytest.raises(ConditionFailed):
            write()


def test_a_link_condition_sees_the_whole_transaction_and_a_delete(bound):
    skill = bound(postconditions=["Each Task is linked to at least 1 Project via part_of"])
    with skill.transaction() as tx:
        project = tx.create("Project", {"name": "P"})
        tx.relate(tx.create("Task", OPEN).id, "part_of", project.id)
    for write in (lambda: skill.create("Task", OPEN), lambda: skill.delete(project.id)):
        with pytest.raises(ConditionFailed):
            write()


def test_a_delete_does_not_meet_a_precondition_by_taking_the_links_with_it(bound):
    skill = bound(preconditions=["Each Project is linked to no Task"])
    project = skill.create("Project", {"name": "P"})
    skill.relate("t1", "part_of", project.id)
    with pytest.raises(ConditionFailed):
        skill.delete(project.id)
    skill.unrelate("t1", "part_of", project.id)
    skill.delete(project.id)


def test_uniqueness_holds_within_a_transaction(bound):
    skill = bound(postconditions=["Task.title must be unique"])
    with pytest.raises(ConditionFailed):
        skill.create("Task", OPEN | {"title": "Report"})
    with pytest.raises(ConditionFailed), skill.transaction() as tx:
        tx.create("Task", OPEN)
        tx.create("Task", OPEN)


def test_existence_binds_every_write_but_allows_its_repair(bound):
    skill = bound(preconditions=["Project exists"])
    with pytest.raises(ConditionFailed):
        skill.create("Task", OPEN)
    skill.create("Project", {"name": "P"})
    assert skill.create("Task", OPEN).type == "Task"


def test_an_acknowledged_entity_is_a_subject_unless_nothing_is_written(bound):
    skill = bound(preconditions=["Person.phone must exist"])
    (event,) = skill.inbox("Person")
    with pytest.raises(ConditionFailed), skill.transaction(ack=event) as tx:
        tx.create("Task", OPEN)
    skill.ack(event)
    assert skill.inbox("Person") == []


def test_prose_is_never_applied(bound):
    assert bound(preconditions=["Task.due must exist on weekdays"]).create("Task", OPEN).type == "Task"


@pytest.mark.parametrize("successor", ["Task", "Project"])
def test_using_an_id_again_does_not_excuse_the_entity_that_had_it(bound, successor):
    skill = bound(preconditions=["Task.status == done"])
    with pytest.raises(ConditionFailed), skill.transaction() as tx:
        tx.delete("t1")
        tx.create(successor, {"name": "x", "title": "x", "status": "done"}, id="t1")
        tx.delete("t1")


def test_the_trail_names_the_type_that_a_condition_refused(office, bound):
    with pytest.raises(ConditionFailed):
        bound(preconditions=["Task.due must exist"]).create("Task", OPEN)
    (refusal,) = office.json("audit", "--json", "--type", "Task")["refusals"]
    assert (refusal["reason"], refusal["type"]) == ("condition", "Task")
