// Charts on a page of their own size, two abreast.

#import "draw.typ": draw

#let data = json(bytes(sys.inputs.data))
#set page(width: auto, height: auto, margin: 14pt, fill: white)
#set text(font: data.font)

#let row-height = 12pt
#let height-of(plot) = if plot.y.grid { 190pt } else { calc.max(60pt, plot.y.high * row-height) }
#let abreast = calc.min(data.plots.len(), 2)
#let width = if abreast == 1 { 400pt } else { 320pt }

#grid(columns: abreast, gutter: 22pt, ..data.plots.map(plot => draw(plot, width, height-of(plot))))
