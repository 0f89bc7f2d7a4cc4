// The layout of the results. What is printed arrives as JSON, so it stays text.
#let (posted, families) = json(bytes(sys.inputs.data))
#let (ink, quiet, faint) = (rgb("#0f172a"), rgb("#526075"), rgb("#d5dce6"))
#let tasks = posted.tasks.len()
#let longest(key) = calc.max(0, ..posted.divisions.map(it => it.rows).flatten().map(row => row.at(key).clusters().len()))
// In ems: a task's column, and the table. A wide table turns the page, and then shrinks to fit it.
#let column = calc.max(if tasks <= 3 { 8 } else { 6 }, 0.5 * longest("total") + 2)
#let width = (tasks + 1) * column + 17 + 0.4 * longest("award")
#let flipped = width > 64
#let size = calc.min(10pt, if flipped { 774pt } else { 527pt } / width)
#let status = if posted.is_final { posted.as_of } else { "Not final. " + posted.as_of }

#set document(title: posted.event + ": " + posted.title, date: none)
#set text(font: families, fallback: false, size: 10pt, fill: ink, number-width: "tabular")
#set page(paper: "a4", flipped: flipped, margin: (x: 34pt, top: 44pt, bottom: 54pt), footer: context {
  set text(8pt, fill: quiet)
  grid(columns: (1fr, auto), gutter: 12pt, [#posted.event. #status.], counter(page).display("1 / 1", both: true))
})
#show heading: set block(above: 18pt, below: 8pt)
#show heading: set text(13pt)

// A word too long for its column may break anywhere.
#let breakable(body, longest) = {
  show regex("[^\s-]{" + str(longest) + ",}"): word => word.text.clusters().join(sym.zws)
  body
}
#let small(words) = text(0.75 * size, weight: "regular", fill: quiet, words)
#let over(..lines) = lines.pos().filter(it => it != none).join(linebreak())
#let only(condition, ..cells) = if condition { cells.pos() } else { () }

#let heading-of(task) = breakable(
  over(text(0.85 * size, strong(task.name)), ..task.notes.map(small)),
  15,
)
#let cells-of(row) = (
  row.rank,
  breakable(over(row.name, if row.about != () { small(row.about.join(" · ")) }), 22),
  ..only(posted.has_total, strong(row.total)),
  ..only(posted.has_awards, if row.colour == "" { small(row.award) } else {
    box(fill: rgb(row.colour), inset: (x: 4pt), outset: (y: 2.5pt), radius: 6pt, row.award)
  }),
  ..row.scores.map(score => over(
    if score.signs != "" { super(score.signs) + " " } + score.figure,
    if score.note != "" { small(score.note) },
  )),
  ..only(row.is_above_a_cut_off, table.hline(stroke: 1pt + quiet)),
)
#let ranks(division) = {
  set text(size)
  set par(leading: 0.45em)
  let layout = (
    (auto, right, strong[Rank]),
    (1fr, left, over(strong[Entrant], if division.title != "" { small(division.title) })),
    ..only(posted.has_total, (auto, right, strong[Total])),
    ..only(posted.has_awards, (auto, left, if posted.cut_offs != () { strong[Award] })),
    ..posted.tasks.map(task => (column * size, right, heading-of(task))),
  )
  set table.cell(breakable: false)
  table(
    columns: layout.map(it => it.at(0)),
    align: layout.map(it => it.at(1) + top),
    inset: (x, _) => (left: if x != 0 and layout.at(x).at(1) == left { 7pt } else { 2.5pt }, right: 2.5pt, y: 4pt),
    stroke: (_, y) => (bottom: if y == 0 { 1pt + ink } else { 0.4pt + faint }),
    table.header(..layout.map(it => it.at(2))),
    ..division.rows.map(cells-of).flatten(),
  )
}

#let picture(spread) = block(breakable: false, {
  let tallest = calc.max(..spread.bars)
  over(strong(breakable(spread.task, 24)), text(8pt, fill: quiet, spread.summary))
  set text(8pt, fill: quiet)
  block(above: 6pt, below: 4pt, stroke: (bottom: 0.5pt + quiet), grid(
    columns: spread.bars.map(_ => 1fr),
    rows: 62pt,
    column-gutter: 1pt,
    align: center + bottom,
    ..spread.bars.map(people => if people > 0 {
      stack(spacing: 2pt, str(people), rect(width: 100%, height: 52pt * people / tallest, fill: rgb("#3b6fd4")))
    }),
  ))
  grid(columns: (1fr, auto, 1fr), align: (left, center, right), spread.low, spread.unit, spread.high)
})

#block(below: 10pt, text(20pt, weight: "bold", posted.event))
#text(fill: quiet)[#posted.title. #posted.as_of.]
#if not posted.is_final {
  block(fill: rgb("#fffbeb"), stroke: (left: 3pt + rgb("#b45309")), inset: 8pt, width: 100%, strong[These results are not final.])
}

#for division in posted.divisions {
  if division.title != "" { heading(division.title) }
  ranks(division)
}
#text(8pt, fill: quiet, over(..posted.footnotes.map(it => it.join(" "))))

= Rules
#posted.rules
#list(..posted.scales)

#if posted.cut_offs != () {
  block(above: 18pt, breakable: posted.cut_offs.len() > 20)[
    = Cut-offs
    #list(..posted.cut_offs)
  ]
}

#if posted.distributions != () [
  = Scores in each task
  #block(sticky: true, text(fill: quiet)[Each bar shows how many ranked entrants scored in that tenth of the range.])
  #grid(columns: (1fr,) * if flipped { 4 } else { 3 }, gutter: 18pt, align: bottom, ..posted.distributions.map(picture))
]

#if posted.seals != () [
  = Sealed versions
  #list(..posted.seals)
  #if posted.checksum != "" [This table's checksum is #text(8pt, font: "DejaVu Sans Mono", posted.checksum).]
]
