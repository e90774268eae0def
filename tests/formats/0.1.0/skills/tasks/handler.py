def on_commitment(event, tx):
    commitment = event.entity
    title = commitment.properties["title"]
    task = tx.create("Task", {"title": title, "status": "open"}, id=f"task-{commitment.id}")
    tx.relate(task.id, "fulfills", commitment.id)
    tx.update(commitment.id, {"status": "tracked"})
