// The look of a PDF. `pdf.py` hands over a document's blocks as JSON.
#let data = json(bytes(sys.inputs.data))
#let grey = rgb("#555a62")
#let tones = (finding: rgb("#d55e00"), caution: rgb("#e69f00"), clear: rgb("#009e73"), note: rgb("#0072b2"))
#let scripts = ("SC", "TC", "JP", "KR", "Arabic", "Hebrew", "Devanagari", "Bengali", "Tamil", "Telugu", "Thai", "Lao", "Khmer", "Myanmar", "Ethiopic", "Symbols 2")

#set document(title: data.title)
#set text(font: ("Noto Sans", ..scripts.map(name => "Noto Sans " + name)), size: 9.5pt, fill: rgb("#1c1f24"), lang: data.language)
#set par(spacing: 0.95em, leading: 0.58em)
#set page(paper: data.paper, margin: (x: 18mm, top: 18mm, bottom: 20mm), header: {
  if data.at("legend", default: none) != none { align(center, strong(text(size: 8.5pt, fill: rgb("#a33f00"), data.legend))) }
}, footer: context {
  set text(size: 7.5pt, fill: grey)
  let (here, last) = (counter(page).get(), counter(page).final()).map(number => str(number.first()))
  grid(columns: (1fr, auto), data.title, data.at("page_number", default: "").replace("#1", here).replace("#2", last))
})
#show heading.where(level: 1): it => block(width: 100%, above: 1.5em, below: 0.8em, sticky: true,
  stroke: (bottom: 1.2pt), inset: (bottom: 5pt), text(size: 14pt, it.body))
#show heading.where(level: 2): it => block(above: 1.4em, below: 0.8em, sticky: true, text(size: 11pt, it.body))

// A very long word may break anywhere, rather than run off the page.
#let breaking(longest, body) = {
  show regex("[!-~\u{a1}-\u{52f}]{" + str(longest) + ",}"): it => it.text.clusters().chunks(4).map(part => box(part.join())).join()
  body
}

#let shape(it) = {
  let at(x, y, body) = place(top + left, dx: x * 1pt, dy: y * 1pt, body)
  if it.shape == "box" {
    let fill = color.mix((rgb(it.colour), it.opacity * 100%), (white, 100% - it.opacity * 100%), space: rgb)
    at(it.x, it.y, rect(width: it.width * 1pt, height: it.height * 1pt, fill: fill))
  } else if it.shape == "line" {
    let (first, ..rest) = it.points.map(((x, y)) => (x * 1pt, y * 1pt))
    let stroke = (paint: rgb(it.colour), thickness: it.width * 1pt, dash: if it.dashed { "dashed" })
    at(0, 0, curve(stroke: stroke, curve.move(first), ..rest.map(curve.line)))
  } else if it.shape == "outlines" {
    let parts = it.outlines.map(outline => {
      let (first, ..rest) = outline.map(((x, y)) => (x * 1pt, y * 1pt))
      (curve.move(first), ..rest.map(curve.line))
    })
    at(0, 0, curve(fill: rgb(it.colour), ..parts.flatten()))
  } else if it.shape == "marker" {
    let look = (stroke: 1.1pt + rgb(it.colour), fill: if it.open { white } else { rgb(it.colour) })
    at(it.x - 3, it.y - 3, if it.diamond { rotate(45deg, square(size: 6pt, ..look)) } else { circle(radius: 3pt, ..look) })
  } else {
    let side = (left: left, center: center, right: right).at(it.align)
    let words = box(width: it.width * 1pt, height: 100pt, align(horizon + side, par(leading: 0.35em, text(size: it.at("size", default: 7.5) * 1pt, fill: rgb(it.at("colour", default: "#1c1f24")), it.words))))
    at(it.x, it.y - 50, rotate(if it.turned { -90deg } else { 0deg }, words))
  }
}

#let draw = (
  Heading: it => heading(level: 2, breaking(50, it.text)),
  Text: it => block(sticky: it.leads,
    par(breaking(70, if it.small { text(size: 0.86em, fill: grey, it.text) } else { it.text }))),
  Callout: it => block(width: 100%, inset: (x: 10pt, y: 8pt), fill: tones.at(it.tone).lighten(92%),
    stroke: (left: 3.5pt + tones.at(it.tone)), breakable: it.lines.sum(default: "").len() > 1500, breaking(60, {
      par(strong(text(size: 1.15em, it.title)))
      it.lines.map(par).join()
    })),
  HeadlineFigureTiles: it => block(breakable: false, grid(columns: it.tiles.len() * (1fr,), gutter: 6pt, inset: 7pt, stroke: 0.5pt + luma(190),
    ..it.tiles.map(((label, value, detail)) => stack(spacing: 6pt, text(size: 0.82em, fill: grey, label),
      strong(text(size: 1.3em, value)), text(size: 0.82em, fill: grey, detail))))),
  Chart: it => figure(alt: it.description, block(breakable: false, width: it.width * 1pt, {
    set text(size: 7.5pt)
    set align(left)
    it.legend.map(entry => box[#box(width: 15pt, height: 7pt, shape(entry.key))#entry.name]).join(h(10pt) + " ")
    block(above: 3pt, width: 100%, height: it.height * 1pt, it.shapes.map(shape).join())
  })),
  Table: it => block(width: it.share * 100%, breakable: it.rows.len() > 6, {
    set text(size: 8pt * it.shrink, number-width: "tabular")
    set par(leading: 0.45em)
    set table.cell(breakable: false)
    table(columns: it.widths.map(width => width * 1fr), inset: (x, y) => (left: if x > 0 and not it.numeric.at(x) { 8pt } else { 3pt }, right: 3pt, y: 4pt),
     
      align: (x, y) => (if it.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
      stroke: (x, y) => (bottom: if y == 0 { 0.8pt + grey } else { 0.4pt + luma(210) }),
      table.header(..it.head.map(name => strong(breaking(15, name)))),
      ..it.rows.map(row => row.zip(it.numeric).map(((cell, number)) => if number { cell } else { breaking(15, cell) })).flatten())
  }),
)

#let opening = {
  block(below: 0.9em, strong(text(size: 20pt, data.title)))
  par(text(fill: grey, breaking(70, data.byline.join(" · "))))
  if data.at("preface", default: none) != none { par(data.preface) }
}
#let section(it) = {
  heading(level: 1, it.title)
  it.blocks.map(part => draw.at(part.kind)(part)).join()
}

#if "picture" in data {
  set page(width: auto, height: auto, margin: 3pt, footer: none)
  (draw.Chart)(data.picture)
} else if data.cover {
  // In the largest type in which it fills one page.
  let (first, ..rest) = data.sections
  layout(room => {
    let sized(size) = { set text(size: size); opening; section(first) }
    let sizes = (10.5pt, 10pt, 9.5pt, 9pt, 8.5pt, 8pt, 7.5pt, 7pt, 6.5pt)
    let fits = sizes.find(size => measure(sized(size), width: room.width).height <= room.height)
    sized(if fits == none { 9.5pt } else { fits })
  })
  if rest.len() > 0 { pagebreak() }
  rest.map(section).join()
} else {
  opening
  data.sections.map(section).join()
}
