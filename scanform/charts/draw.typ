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

// Many strokes as one curve, which sets far faster than a shape for each.
#let paths(lists, ..style) = place(curve(
  ..style,
  ..lists.map(points => (curve.move(points.first()), ..points.slice(1).map(curve.line))).flatten(),
))

#let bar-gap = 0.3pt
#let bar(((left, base), (right, top))) = {
  let (x0, x1) = (left + bar-gap, right - bar-gap)
  ((x0, base), (x0, top), (x1, top), (x1, base))
}

#let draw-shape(shape, width, height) = {
  let style = style-of(shape)
  let points = shape.points.map(((x, y)) => (x * width, (1 - y) * height))
  if shape.kind == "bars" { paths(points.chunks(2).map(bar), fill: style.paint) }
  if shape.kind == "curve" { paths((points,), stroke: pen(style)) }
  if shape.kind == "segments" { paths(points.chunks(2), stroke: pen(style)) }
  if shape.kind == "dots" {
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

#let draw-area(plot, width, height) = block(width: width, height: height, {
  let across(mark) = ((0pt, (1 - mark.at) * height), (width, (1 - mark.at) * height))
  let down(mark) = ((mark.at * width, 0pt), (mark.at * width, height))
  let centred(mark, y, body) = place(top + center, dx: (mark.at - 0.5) * width, dy: y, body)
  paths(if plot.y.grid { plot.y.ticks.map(across) } else { plot.x.ticks.map(down) }, stroke: 0.4pt + faint)
  for tick in plot.y.ticks {
    place(horizon + right, dx: -width - 4pt, dy: (0.5 - tick.at) * height, tick.text)
  }
  for tick in plot.x.ticks {
    let body = if plot.x.grid { tick.text } else { block(width: width / plot.x.high, tick.text) }
    centred(tick, height + 4pt, body)
  }
  for shape in plot.shapes { draw-shape(shape, width, height) }
  paths((across((at: 0)),), stroke: 0.6pt + quiet)
  paths(plot.x_rules.map(down) + plot.y_rules.map(across), stroke: marker-pen)
  set text(fill: ink, weight: "bold")
  for rule in plot.x_rules { centred(rule, -(rule.level + 1) * line-height, rule.label) }
  for rule in plot.y_rules { place(top + right, dy: (1 - rule.at) * height + 3pt, rule.label) }
})

#let longest(axis) = axis.ticks.map(tick => tick.text).sorted(key: str.len).last(default: "")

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
    // With a margin, as the longest text need not be the widest.
    let widest = 1.1 * measure(longest(plot.y)).width
    let left-room = calc.min(widest, width / 2) + 5pt + label-room
    let inner = width - left-room - 8pt
    let tallest = if plot.x.grid { 6pt } else { measure(longest(plot.x), width: inner / plot.x.high).height }
    let top-room = 4pt + levels * line-height
    place(dy: top-room, rotate(-90deg, reflow: true, block(width: height, align(center, plot.y.label))))
    pad(left: left-room, top: top-room, bottom: tallest + 9pt, draw-area(plot, inner, height))
    if plot.x.label != "" { pad(left: left-room, right: 8pt, bottom: 2pt, align(center, plot.x.label)) }
  }
})
