#let case = json(bytes(sys.inputs.content))
#let blue = rgb("#0a5f94")
#let grey = rgb("#4d5b69")
#let hairline = 0.4pt + rgb("#cbd4dd")

#set document(title: case.title)
#set text(font: "Libertinus Serif", size: 10pt, fill: rgb("#1b2733"), lang: "en", ligatures: false)
#set par(spacing: 0.8em)
#set page(
  paper: "a4",
  margin: (x: 16mm, top: 14mm, bottom: 18mm),
  footer: text(8pt, fill: grey)[#case.footer #sys.inputs.note],
)

// Each row has its own columns, so that one long value does not wrap every label.
#let measures(rows) = stack(..rows.map(((label, value, interval)) => block(
  stroke: (bottom: hairline),
  inset: (y: 3pt),
  grid(
    columns: (1fr, auto),
    align: (left, right),
    column-gutter: 6pt,
    label,
    block(width: if value.len() > 30 { 58mm } else { auto })[
      *#value* #if interval != "" [\ #text(8pt, fill: grey, interval)]
    ],
  ),
)))

#let top-part = [
  #grid(
    columns: (auto, 1fr),
    align: (left + bottom, right + bottom),
    text(17pt, weight: "bold", fill: blue, case.title), text(fill: grey, case.clinic),
  )
  #line(length: 100%, stroke: 1pt + blue)
  #if case.standing != "" {
    block(width: 100%, inset: 6pt, stroke: 1.2pt + rgb("#d55e00"), align(center, strong(upper(case.standing))))
  }
  #grid(
    columns: case.facts.len(),
    column-gutter: 18pt,
    row-gutter: 4pt,
    ..case.facts.map(fact => text(8pt, fill: grey, fact.at(0))),
    ..case.facts.map(fact => strong(fact.at(1))),
  )
  #block(width: 100%, inset: 8pt, fill: rgb("#f2f5f8"))[
    #text(8pt, fill: grey)[Suggested by the software] \
    #text(13pt, weight: "bold", case.headline)
    #list(..case.statements)
  ]
  #for (label, words) in case.remarks [*#label:* #words #parbreak()]
]

#let bottom-part = [
  #grid(
    columns: (1fr, 1fr),
    column-gutter: 18pt,
    measures(case.measures.slice(0, case.column_break)), measures(case.measures.slice(case.column_break)),
  )
  #v(6pt)
  *#case.signature*
]

// The pictures take the height that the text leaves; very long text is set smaller, never cut.
#layout(page => {
  let count = case.captions.len()
  let needed(size) = measure(block(width: page.width, text(size, top-part + bottom-part))).height
  let fits(size) = needed(size) + if count > 0 { 55mm } else { 5mm } < page.height
  let size = (10pt, 9pt, 8pt, 7pt).find(fits)
  set text(if size == none { 6pt } else { size })
  let room = calc.max(page.height - needed(if size == none { 6pt } else { size }) - 10mm, 30mm)
  let rows = if count > 2 and room > 100mm or count == 2 and room > 160mm { 2 } else { 1 }
  let columns = calc.max(calc.ceil(count / rows), 1)
  let height = calc.min(room / rows - 10mm, if columns == 1 { 100mm } else { page.width / columns })
  top-part
  grid(
    columns: (1fr,) * columns,
    gutter: 6pt,
    ..case.captions.enumerate().map(((index, caption)) => grid.cell(
      colspan: if index == count - 1 { rows * columns - index } else { 1 },
      align: center,
      stack(
        spacing: 3pt,
        image("figure-" + str(index) + ".svg", width: 100%, height: height, fit: "contain", alt: caption),
        text(8pt, fill: grey, caption),
      ),
    )),
  )
  bottom-part
})
