// Draws the shapes of canvas.py. Every position is decided there; only type is fitted here.
// The functions below never refer to `data`: Typst would hash all of it at every call.
#let data = json(bytes(sys.inputs.data))
#let (frame-left, frame-top) = data.paper.origin
#set document(title: data.title, date: none)
#let (paper-width, paper-height) = data.paper.size.map(length => length * 1mm)
#set page(width: paper-width, height: paper-height, margin: 0mm)
#set text(font: data.font, hyphenate: false)
#set par(leading: 0.42em, spacing: 0.8em)

#let smallest = 6pt
#let pen = 0.18mm + luma(40)

// The largest type in which a text fits, or none.
#let fitting-size(shape, body, width, height) = {
  let size = shape.size * 1pt
  while size >= smallest {
    let line = measure(text(size, body))
    if line.width <= width and line.height <= height { return size }
    let words = shape.text.split().map(word => text(size, word))
    // The spare half em keeps descenders inside.
    let fits = measure(text(size, body), width: width).height + size / 2 <= height
    if fits and words.all(word => measure(word).width <= width) { return size }
    size -= 0.5pt
  }
}

#let lettering(shape, width, height) = {
  set text(weight: if shape.bold { "bold" } else { "regular" }, fill: luma(shape.ink))
  let body = shape.text.split("\n").map(line => [#line]).join(parbreak())
  let side = (left: left, center: center, right: right).at(shape.align)
  context {
    let size = fitting-size(shape, body, width, height)
    if size == none { panic(shape.text) }
    let level = if shape.top { top } else { horizon }
    block(width: width, height: height, align(side + level, text(size, body)))
  }
}

#let ring(label, width) = circle(
  width: width,
  stroke: pen,
  inset: 0mm,
  align(center + horizon, box(width: width, text(6pt, luma(135), label))),
)

#let draw(shape) = {
  let (width, height) = (shape.at.width * 1mm, shape.at.height * 1mm)
  place(
    dx: (frame-left + shape.at.x) * 1mm,
    dy: (frame-top + shape.at.y) * 1mm,
    if shape.type == "Ring" {
      ring(shape.label, width)
    } else if shape.type == "Text" {
      lettering(shape, width, height)
    } else if shape.type == "Solid" {
      // In a picture, a rect would snap to whole pixels and a thin one vanish.
      polygon(fill: luma(shape.ink), (0mm, 0mm), (width, 0mm), (width, height), (0mm, height))
    } else if shape.type == "Outline" {
      rect(width: width, height: height, stroke: pen)
    } else {
      image(bytes(shape.svg), format: "svg", width: width, height: height)
    },
  )
}

#let blanks = if data.sides == 0 { (none,) } else {
  let file = bytes(data.blank)
  range(data.sides).map(side => image(file, format: "pdf", page: side + 1))
}

#for (index, shapes) in data.pages.enumerate() {
  page(background: blanks.at(calc.rem(index, blanks.len())), shapes.map(draw).join())
}
