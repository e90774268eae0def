from pathlib import Path

import read_mail

SKILL = Path(__file__).parents[1]
SAMPLE = SKILL / "assets/sample.mbox"


def mail(body="I'll send the report by Friday.", **headers):
    usual = {"From": "Ana <ana@example.com>", "Date": "Wed, 04 Mar 2026 09:12:00 +0100", "Subject": "Report"}
    lines = [f"{name.replace('_', '-')}: {value}\n" for name, value in (usual | headers).items() if value]
    return "".join([*lines, "\n"]).encode() + (body if isinstance(body, bytes) else body.encode()) + b"\n"


def mbox(*mails):
    return b"".join(b"From ana@example.com Wed Mar  4 09:12:00 2026\n" + one + b"\n" for one in mails)


def read(ws, content, name="mail.eml"):
    (ws.root / name).write_bytes(content)
    return read_mail.main([str(ws.root / name)])


def stored(ws, type, name):
    return [entity.properties.get(name) for entity in ws.connect().query(type)]


def log(ws):
    return (ws.root / "memory/ontology/graph.jsonl").read_text()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder)


def people(ws, name="email"):
    """The values of one property of each Person, by id."""
    return {person.id: person.properties.get(name) for person in ws.connect().query("Person")}
