// The door list's layout. What is printed arrives as JSON, so it stays text.
#let (event, round, people, words, direction, families) = json(bytes(sys.inputs.data))
#let title = event + if round != none { " · " + words.round + " " + round }

#set document(title: title)
#set text(font: families, fallback: false, size: 10pt, dir: if direction == "rtl" { rtl } else { ltr })
#set page(paper: "a4", margin: (x: 36pt, y: 60pt), numbering: "1 / 1", header: strong(title))
// A word too long for the line may break anywhere.
#show regex("[^\s-]{20,}"): word => word.text.clusters().map(box).join(sym.zws)
#set table.cell(breakable: false)

// The name as it is written, with the part by which it is sorted in bold.
#let filed(one) = if one.name == "" { [] } else {
  let parts = one.name.split(one.surname)
  if parts.first() == "" and parts.last() != "" {
    strong(one.surname) + parts.slice(1).join(one.surname)
  } else {
    parts.slice(0, -1).join(one.surname) + strong(one.surname) + parts.last()
  }
}

#table(
  columns: (1fr, 1fr, auto, 130pt),
  align: horizon,
  inset: (x: 6pt, y: 9pt),
  stroke: 0.5pt + gray,
  table.header(..(words.name, "", words.seat, words.signature).map(strong)),
  ..people.map(one => (filed(one), text(9pt, one.details), strong(one.seat), [])).flatten(),
)
