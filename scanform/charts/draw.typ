// Draws a Plot (plots.py). Styles differ in darkness, dash and dot, so they read in grey too.

#let ink = rgb("#1c2430")
#let quiet = rgb("#586272")
#let faint = rgb("#dde2e9")
#let main = rgb("#17457a")
#let accent = rgb("#d2691e")
#let muted = rgb("#aab8ca")

#let styles = (
  (paint: main, dash: none, hollow: false, round: true),
  (paint: accent, dash: "dashed", hollow: true, round: false),
  (paint: muted, dash: none, hollow: false, round: true),
  (paint: rgb("#2b7a5b"), dash: "dash-dotted", hollow: true, round: true),
  (paint: rgb("#7b3f8c"), dash: "dotted", hollow: false, round: false),
)
#let style-of(shape) = styles.at(calc.rem(shape.style, styles.len()))
#let pen(style) = (paint: style.paint, thickness: 1.3pt, dash: style.dash, join: "round")

#let dot-size = 4.4pt
#let dot(style) = rect(
  width: dot-size,
  height: dot-size,
  radius: if style.round { 50% } else { 0pt },
  fill: if style.hollow { white } else { style.paint },
  stroke: 0.9pt + style.paint,
)

#let draw-shape(shape, width, height) = {
  let style = style-of(shape)
  let points = shape.points.map(((x, y)) => (x * width, (1 - y) * height))
  if shape.kind == "bars" {
    for ((x0, y0), (x1, y1)) in points.chunks(2) {
      let bar = rect(width: x1 - x0, height: calc.abs(y0 - y1), fill: style.paint, stroke: 0.5pt + white)
      place(dx: x0, dy: calc.min(y0, y1), bar)
    }
  } else if shape.kind == "curve" {
    place(curve(stroke: pen(style), curve.move(points.first()), ..points.slice(1).map(curve.line)))
  } else if shape.kind == "segments" {
    let strokes = points.chunks(2).map(((from, to)) => (curve.move(from), curve.line(to)))
    place(curve(stroke: pen(style), ..strokes.flatten()))
  } else {
    let mark = dot(style)
    for (x, y) in points { place(dx: x - dot-size / 2, dy: y - dot-size / 2, mark) }
  }
}

#let legend(shapes) = {
  for shape in shapes {
    let style = style-of(shape)
    let key = if shape.kind == "bars" {
      rect(width: 8pt, height: 6pt, fill: style.paint)
    } else if shape.kind == "dots" { dot(style) } else { pad(bottom: 2.5pt, line(length: 16pt, stroke: pen(style))) }
    box(box(key) + h(4pt) + shape.label)
    h(12pt, weak: true)
  }
}

#let line-height = 10pt
#let marker-pen = (paint: ink, thickness: 0.9pt, dash: "densely-dashed")

// Text whose middle is at x, however wide it is.
#let centred(x, y, body, room: 200pt) = place(dx: x - room / 2, dy: y, box(width: room, align(center, body)))

#let draw-area(plot, width, height) = box(width: width, height: height, {
  let across(at, stroke) = place(dy: (1 - at) * height, line(length: width, stroke: stroke))
  let down(at, stroke) = place(dx: at * width, line(angle: 90deg, length: height, stroke: stroke))
  for tick in plot.y.ticks {
    if plot.y.grid { across(tick.at, 0.4pt + faint) }
    place(horizon + right, dx: -width - 4pt, dy: (0.5 - tick.at) * height, box(width: 300pt, tick.text))
  }
  for tick in plot.x.ticks {
    if not plot.y.grid { down(tick.at, 0.4pt + faint) }
    let room = if plot.x.grid { 60pt } else { width / plot.x.high }
    centred(tick.at * width, height + 4pt, tick.text, room: room)
  }
  for shape in plot.shapes { draw-shape(shape, width, height) }
  across(0, 0.6pt + quiet)
  set text(fill: ink, weight: "bold")
  for rule in plot.x_rules {
    down(rule.at, marker-pen)
    centred(rule.at * width, -(rule.level + 1) * line-height, rule.label)
  }
  for rule in plot.y_rules {
    across(rule.at, marker-pen)
    place(dx: 3pt, dy: (1 - rule.at) * height - line-height + 1pt, rule.label)
  }
})

// `width` is the whole chart's, and `height` that of the area inside its axes.
#let draw(plot, width, height) = block(width: width, breakable: false, {
  set text(size: 8.5pt, fill: quiet)
  set par(spacing: 0pt, leading: 0.4em, justify: false)
  set block(spacing: 0pt)
  if plot.title != "" { block(below: 10pt, text(size: 10pt, weight: "bold", fill: ink, plot.title)) }
  let named = plot.shapes.filter(shape => shape.label != "")
  if named.len() > 0 { block(below: 6pt, legend(named)) }
  let levels = calc.max(0, ..plot.x_rules.map(rule => rule.level + 1))
  let label-room = if plot.y.label == "" { 0pt } else { 13pt }
  context {
    let widest = calc.max(0pt, ..plot.y.ticks.map(tick => measure(tick.text).width))
    let left-room = calc.min(widest, width / 2) + 5pt + label-room
    let inner = width - left-room - 8pt
    let tallest = if plot.x.grid { 6pt } else {
      calc.max(6pt, ..plot.x.ticks.map(tick => measure(tick.text, width: inner / plot.x.high).height))
    }
    let top-room = 4pt + levels * line-height
    place(dy: top-room, rotate(-90deg, reflow: true, box(width: height, align(center, plot.y.label))))
    pad(left: left-room, top: top-room, bottom: tallest + 9pt, draw-area(plot, inner, height))
    if plot.x.label != "" { pad(left: left-room, bottom: 2pt, box(width: inner, align(center, plot.x.label))) }
  }
})
