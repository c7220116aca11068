# Use when your failure domains have a label of your own, such as a server room.
highAvailability: true
zoneKey: example.com/room
