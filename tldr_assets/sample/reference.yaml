# What the readers know and the articles don't say. A request that names Orvo Systems also finds news of Kestrel Microworks.
names:
  - name: Orvo Systems
    type: ORG
    aliases: [Orvo]
    links:
      - {to: Mira Castellan, type: led by}
      - {to: Kestrel Microworks, type: owns}
  - name: Mira Castellan
    type: PERSON
  - name: Kestrel Microworks
    type: ORG
    aliases: [Kestrel]

  - name: Northlight Energy
    type: ORG
    aliases: [Northlight]
    links:
      - {to: Anders Quill, type: led by}
      - {to: Fennick Marine, type: owns}
  - name: Anders Quill
    type: PERSON
  - name: Fennick Marine
    type: ORG
    aliases: [Fennick]

  - name: Halvern
    type: GPE
  - name: Sudmark
    type: GPE
  - name: Tessaly
    type: GPE
  - name: Port Averil
    type: GPE
  - name: Brackwater
    type: GPE
  - name: Dunmere
    type: GPE
