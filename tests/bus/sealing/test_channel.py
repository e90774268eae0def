import json

from tests.bus.sealing.inside import authors, cli, python, script, started, stored


def test_the_channel_is_the_identity(crm):
    crm.skill("crm/nested", reads=["Note"])
    python(
        crm,
        """
        for own in (None, "crm", __file__, "skills/crm", os.path.dirname(__file__)):
            assert ontobus.connect(own).get("p1").id == "p1"
        for other in ("other", "operator", "", "skills/other", "skills/crm/../other", "skills/crm/nested"):
            assert refusal(ontobus.connect, other).startswith("ContractViolation: crm is sealed"), other
        assert "another workspace" in refusal(ontobus.connect, workspace="/tmp")
        os.environ["ONTOBUS_SKILL"] = "other"
        assert "crm is sealed" in refusal(ontobus.connect)
        assert os.stat("/run/ontobus/channel").st_nlink == 0, "others could reach it by name"
        os.environ.clear()
        os.chdir("/")
        nameless = ontobus.connect()
        assert "crm may not read Note" in refusal(nameless.get, "n1")
        nameless.create("Person", {"name": "Bo"})
        """,
    )
    assert authors(crm) == {("crm", "sealed")}
    trail = [json.loads(line) for line in crm.log.with_name("audit.jsonl").read_text().splitlines()]
    assert {(entry["skill"], entry["level"]) for entry in trail} == {("crm", "sealed")}
    assert {entry.get("reason") for entry in trail} == {None, "identity", "contract"}


def test_commands_work_inside_or_refuse_plainly(crm):
    crm.schema("types:\n  Invoice: {required: [number], validate: whatever seems right}\n")
    schemas = ("schema", "schema --json", "schema -t invoice --json-schema")
    printed = python(
        crm,
        f"""
        from contextlib import redirect_stderr, redirect_stdout
        from io import StringIO
        from ontobus.cli.main import COMMANDS, main

        def cli(line):
            with redirect_stdout(said := StringIO()), redirect_stderr(said):
                return main(line.split()), said.getvalue()

        for line in ("get --id p1", "--as crm list", "search Ada", "export", "inbox", "ontology get --id p1"):
            code, said = cli(line)
            assert code == 0 and "Ada" in said and "classified" not in said, (line, said)
        for line in (
            "--as other list", "--as operator list", "list --graph x.jsonl", "run other -- true",
            "--as other schema", "schema --schema x.yaml", "ontology validate",
        ):
            code, said = cli(line)
            assert code == 3 and "sealed" in said and "ontobus.yaml" not in said, (line, said)
        for name in "scan map flow check diff suggest approve purge doctor audit status watch demo".split():
            code, said = cli(name)
            assert code == 3 and said.startswith(f"error: a sealed skill may not use {{name}}"), said
        print(json.dumps([cli(line)[1] for line in {schemas}]), flush=True)
        main(["run", "crm", "--", "true"])
        sys.exit("run did not become the command")
        """,
    )
    assert json.loads(printed) == [cli(crm, *line.split()) for line in schemas]


def test_a_cause_counts_only_if_the_skill_subscribes_to_it(crm):
    with crm.connect() as operator:
        operator.create("Note", {"content": "hidden"})
        operator.create("Person", {"name": "Bo"})
    hidden, own = (json.loads(line)["ontobus"]["id"] for line in crm.log.read_text().splitlines()[-2:])
    python(
        crm,
        f"""
        from ontobus.bus.api.opening import open_session

        session = open_session(None, None)
        for cause in {hidden, own}:
            session.commit([dict(op="create", type="Person", properties=dict(name="Cy"))], cause=cause)
            person = {{"name": cause, "entityType": "Person", "observations": []}}
            session.memory_write("create_entities", [person], cause)
        """,
    )
    causes = [json.loads(line)["ontobus"].get("cause") for line in crm.log.read_text().splitlines()[-4:]]
    assert causes == [None, None, own, own]


def test_no_argument_of_a_call_tells_of_an_unreadable_entity(crm):
    with crm.connect() as operator:
        version = operator.get("n1").version
    python(
        crm,
        f"""
        from ontobus.bus.api.opening import open_session

        session = open_session(None, None)
        right, wrong = (refusal(session.commit, [], expect={{"n1": guess}}) for guess in ({version!r}, "0"))
        assert right == wrong
        assert refusal(session.commit, [], claims=["n1"]) == refusal(session.commit, [], claims=["absent"])
        assert "may not write Note" in refusal(session.lookup, "Note", {{"content": "classified"}})
        assert session.memory_read(names=["n1"])["entities"] == []
        assert session.memory_read(query="classified")["entities"] == []
        assert "may not read ProjectMemory" in refusal(session.project_memory_read, "apollo")
        """,
    )


def test_each_connection_hears_of_a_change(crm):
    python(
        crm,
        """
        from ontobus.bus.api.opening import open_session

        sessions = [open_session(None, None) for _ in range(2)]
        assert [session.memory_changed() for session in sessions] == [False, False]
        ontobus.connect().create("Person", {"name": "Bo"})
        assert [session.memory_changed() for session in sessions * 2] == [True, True, False, False]
        """,
    )


def test_children_forks_and_threads_write_at_once(crm):
    python(
        crm,
        """
        import datetime
        from concurrent.futures import ThreadPoolExecutor

        skill = ontobus.connect()

        def write(who):
            for number in range(10):
                name = f"{who}-{number}"
                assert skill.get(skill.create("Person", {"name": name}).id).properties["name"] == name

        create = [sys.executable, "-m", "ontobus", "create", "-t", "Person", "-p", '{"name": "child"}']
        children = [subprocess.Popen(create) for _ in range(3)]
        forks = []
        for number in range(3):
            forks.append(os.fork())
            if not forks[-1]:
                write(f"fork{number}")
                os._exit(0)
        with ThreadPoolExecutor() as pool:
            list(pool.map(write, ["a", "b", "c"]))
        assert [child.wait() for child in children] + [os.waitpid(fork, 0)[1] for fork in forks] == [0] * 6
        assert skill.query("Person", {"name": datetime.date(2026, 1, 1)}) == []
        """,
    )
    assert len(stored(crm, "Person")) == 1 + 3 + 30 + 30


def test_a_listener_holds_up_no_other_thread(crm):
    code = """
        import threading

        skill = ontobus.connect()
        skill.ack(*skill.inbox())
        listener = threading.Thread(target=lambda: print(next(skill.listen()).entity.id))
        listener.start()
        for _ in range(200):
            skill.get("p1")
        print("ready", flush=True)
        listener.join()
        """
    with started(crm, *script(crm, code)) as process:
        assert process.stdout.readline() == b"ready\n"
        cli(crm, "create", "-t", "Person", "--id", "p2", "-p", '{"name": "Bo"}')
        assert process.communicate(timeout=60)[0] == b"p2\n"


def test_bad_messages_get_nothing_and_the_parent_keeps_serving(crm):
    python(
        crm,
        r"""
        import itertools, pickle, random, socket
        from ontobus.bus.session.channel import Channel
        from ontobus.bus.sealing.served import CALLS

        skill = ontobus.connect()

        def opened(data=b""):
            connection = socket.socket(socket.AF_UNIX)
            connection.connect("/run/ontobus/channel")
            if data:
                connection.sendall(data)
            return Channel(connection)

        def framed(body):
            return len(body).to_bytes(8) + body

        stalled = [opened(b"\0\0"), opened(framed(b"{}")[:-1])]
        for body in (b"", b"[]", b"\xff\xfe\0", b"{", b"[" * 100_000, pickle.dumps({"call": "export"})):
            assert "JSON object" in opened(framed(body)).receive()["message"]
        for size in (2**25 + 1, 2**64 - 1):
            assert "size limit" in opened(size.to_bytes(8)).receive()["message"]
        assert "size limit" in refusal(skill.search, "x" * 2**25)

        assert "2,000,000 values" in opened(framed(b'{"a":[' + b"[]," * 10**6 + b"0]}")).receive()["message"]
        assert skill.query("Person", {"name": '",' * 2_100_000}) == []

        channel = opened()

        def ask(call, *args, **options):
            channel.send({"call": call, "args": args, "options": options})
            return channel.receive()

        for call in ("close", "guarded", "look", "store", "_call", "__init__", "commit_all", None, ["get"]):
            assert ask(call)["message"] == "the channel has no such call"
        assert ask("get", "n1", identity="operator")["error"] == "InvalidInput"
        odd = [None, True, -1, 10**30, float("nan"), "", "n1", "Note", "\0", "\ud800", [], [[]], {"a": {}}]
        seeded = random.Random(7)
        for call, count, _ in itertools.product(sorted(CALLS - {"wait"}), range(5), range(6)):
            assert "classified" not in json.dumps(ask(call, *seeded.choices(odd, k=count)))

        crowd = [opened() for _ in range(130)]
        assert "128 connections" in crowd[-1].receive()["message"]
        assert "128 connections" in refusal(ontobus.connect)
        assert skill.get("p1").id == "p1"
        """,
    )


def test_an_interrupted_call_does_not_shift_later_replies(crm):
    python(
        crm,
        """
        from unittest.mock import patch
        from ontobus.bus.session.channel import Channel

        skill = ontobus.connect()
        with patch.object(Channel, "receive", side_effect=KeyboardInterrupt):
            try:
                skill.query("Person")
            except KeyboardInterrupt:
                pass
        assert skill.get("p1").id == "p1"
        """,
    )


def test_rights_change_while_it_runs_and_errors_keep_the_policy_private(crm):
    code = """
        skill = ontobus.connect()
        print("ready", flush=True)
        while input():
            print(json.dumps(refusal(skill.get, "p1")), flush=True)
        """
    with started(crm, *script(crm, code)) as process:
        assert process.stdout.readline() == b"ready\n"
        for policy, expected in (
            ("deny: {crm: [Person]}", "may not read Person"),
            ("classified: 1", "until ontobus.yaml can be read"),
            ("store: postgresql://classified@127.0.0.1/x", "the store is unavailable"),
        ):
            crm.write("ontobus.yaml", policy)
            process.stdin.write(b"again\n")
            process.stdin.flush()
            said = process.stdout.readline().decode()
            assert expected in said and "classified" not in said
        process.communicate(b"\n", timeout=60)
