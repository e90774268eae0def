import json

from tests.sealing.inside import authors, python, script, started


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


def test_commands_work_inside_or_refuse_clearly(crm):
    python(
        crm,
        """
        from contextlib import redirect_stderr, redirect_stdout
        from io import StringIO
        from ontobus.cli.main import main

        def cli(line):
            with redirect_stdout(said := StringIO()), redirect_stderr(said):
                return main(line.split()), said.getvalue()

        for line in ("get --id p1", "--as crm list", "search Ada", "export", "inbox", "history --id p1"):
            code, said = cli(line)
            assert code == 0 and "Ada" in said and "classified" not in said, (line, said)
        for line in (
            "--as other list", "--as operator list", "list --graph x.jsonl", "run other -- true", "validate",
            "approve", "purge --id p1", "doctor", "audit", "status", "watch --once", "scan", "map", "check",
        ):
            code, said = cli(line)
            assert code in ((1, 3) if line == "check" else (3,)) and "sealed" in said, (line, said)
        code, said = cli("schema")
        assert (code, "Person" in said) == (0, True) or (code, "sealed" in said) == (3, True), said
        assert subprocess.run([sys.executable, "-m", "ontobus", "run", "crm", "--", "false"]).returncode == 1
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
    assert len(crm.json("list", "-t", "Person")) == 1 + 3 + 30 + 30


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
        crm.run("create", "-t", "Person", "--id", "p2", "-p", {"name": "Bo"})
        assert process.communicate(timeout=60)[0] == "p2\n"


def test_bad_messages_get_nothing_and_the_parent_keeps_serving(crm):
    python(
        crm,
        r"""
        import itertools, pickle, random, socket
        from ontobus.bus.channel import Channel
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
        from ontobus.bus.channel import Channel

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
        for policy, expected in (
            ("deny: {crm: [Person]}", "may not read Person"),
            ("classified: 1", "until ontobus.yaml can be read"),
            ("store: postgresql://classified@127.0.0.1/x", "the store is unavailable"),
        ):
            crm.write("ontobus.yaml", policy)
            print("again", file=process.stdin, flush=True)
            said = process.stdout.readline()
            assert expected in said and "classified" not in said
        process.communicate("\n", timeout=60)
