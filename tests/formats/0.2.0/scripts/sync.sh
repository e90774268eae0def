ontobus list --type Person
