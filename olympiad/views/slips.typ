// The slips' layout: A4, which also fits on Letter. What is printed arrives as JSON, so it stays text.
#let (event, round, address, slips, families) = json(bytes(sys.inputs.data))
#let (margin, height, padding, a-page) = (36pt, 120pt, 14pt, 6)

#set document(title: event)
#set text(font: families, fallback: false, size: 10pt, top-edge: "ascender", bottom-edge: "descender")
#set par(leading: 2pt)
#set page(paper: "a4", margin: margin, background: for cut in range(a-page + 1) {
  let dashes = (paint: gray, dash: "dashed")
  place(top, dy: margin + cut * height, line(length: 100%, stroke: dashes))
})

// Shrinks what is too tall for its place, or has a word too wide for it.
#let fit(body) = layout(room => {
  let fits(factor) = measure(body, width: room.width / factor).height <= room.height / factor
  let factor = range(100, 0, step: -2).map(n => n / 100).find(fits)
  // Without a height of its own, the block would be laid out in the unscaled room, and overprint.
  let whole = block(width: room.width / factor, height: room.height / factor, body)
  place(top + left, scale(factor * 100%, origin: top + left, whole))
})
#let narrowed(body) = layout(room => {
  let width = measure(body).width
  scale(calc.min(1, room.width / width) * 100%, reflow: true, box(width: width, body))
})

// A word too long for the line may break anywhere.
#let breakable(body) = {
  show regex("[^\s-]{20,}"): word => word.text.clusters().map(box).join(sym.zws)
  body
}

#let label(words) = text(fill: luma(25%), words)
#let code(size, words) = narrowed(text(size, font: "DejaVu Sans Mono", weight: "bold", dir: ltr, words))
#let who(slip) = stack(
  spacing: 3pt,
  label(event + slip.role),
  text(24pt, weight: "bold", slip.seat),
  {
    set text(16pt, dir: if slip.rtl { rtl } else { ltr })
    block(width: 100%, align(start, breakable(slip.name)))
  },
  ..if slip.details != "" { (label(breakable(slip.details)),) },
)
#let how((words, direction, password, ..)) = {
  set text(dir: if direction == "rtl" { rtl } else { ltr })
  set text(top-edge: 0.9em, bottom-edge: -0.25em) // Some scripts' fonts are twice as tall.
  set align(start)
  block(width: 100%, stack(
    spacing: 3pt,
    grid(
      columns: (auto, 1fr),
      gutter: padding,
      align: bottom,
      label(words.address),
      if round != none { align(end, narrowed(text(14pt, weight: "bold", words.round + " " + round))) },
    ),
    code(13pt, address), // On one line, where no hyphen is in doubt.
    8pt,
    label(words.password),
    code(22pt, password),
  ))
}

#for sheet in slips.chunks(a-page) {
  page(grid(
    columns: (42%, 58%),
    rows: height,
    inset: (y: padding),
    ..sheet.map(slip => (pad(right: padding, fit(who(slip))), how(slip))).flatten(),
  ))
}
