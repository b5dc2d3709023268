package cursor

import (
	"image"
	"image/color"
	"image/draw"
	"sync"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// A Style is how a cursor looks.
type Style struct {
	Label   string
	Size    int           // the arrow's height
	Fill    []color.NRGBA // from top to bottom; at least one
	Edge    color.NRGBA
	Opacity float64
	Image   image.Image // in place of the arrow, if not nil
}

// arrow is the pointer's outline, in parts of its height, with its tip at the origin.
var arrow = [][2]float32{{0, 0}, {0, 0.88}, {0.24, 0.68}, {0.4, 1}, {0.54, 0.93}, {0.39, 0.62}, {0.68, 0.6}}

var typeface = sync.OnceValue(func() *opentype.Font {
	f, _ := opentype.Parse(gomedium.TTF) // It is built in.
	return f
})

// render draws the cursor with its tip at the top left.
func (s Style) render() *image.RGBA {
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(s.Size) * 0.55, DPI: 72, Hinting: font.HintingFull}) // It cannot fail.
	pad := s.Size / 4
	tag := image.Rect(0, 0, font.MeasureString(face, s.Label).Ceil()+2*pad, s.Size*7/8).Add(image.Pt(s.Size*3/4, s.Size*3/4))
	img := image.NewRGBA(image.Rectangle{Max: tag.Max})

	if s.Image != nil {
		xdraw.ApproxBiLinear.Scale(img, image.Rect(0, 0, s.Size, s.Size), s.Image, s.Image.Bounds(), draw.Over, nil)
	} else {
		const edge = 1.5
		size := float32(s.Size)
		polygon(img, image.NewUniform(s.Edge), arrow, size, 0, 0)
		polygon(img, s.gradient(img.Rect), arrow, size-3.6*edge, edge, 2*edge)
	}
	if s.Label != "" {
		draw.Draw(img, tag, image.NewUniform(s.Edge), image.Point{}, draw.Over)
		draw.Draw(img, tag.Inset(1), image.NewUniform(s.Fill[0]), image.Point{}, draw.Over)
		baseline := tag.Min.Y + (tag.Dy()+face.Metrics().CapHeight.Ceil())/2
		(&font.Drawer{Dst: img, Src: image.NewUniform(inkOn(s.Fill[0])), Face: face, Dot: fixed.P(tag.Min.X+pad, baseline)}).DrawString(s.Label)
	}
	for i, v := range img.Pix {
		img.Pix[i] = uint8(float64(v) * s.Opacity)
	}
	return img
}

func polygon(img *image.RGBA, paint image.Image, corners [][2]float32, scale, dx, dy float32) {
	r := vector.NewRasterizer(img.Rect.Dx(), img.Rect.Dy())
	r.MoveTo(corners[0][0]*scale+dx, corners[0][1]*scale+dy)
	for _, c := range corners[1:] {
		r.LineTo(c[0]*scale+dx, c[1]*scale+dy)
	}
	r.ClosePath()
	r.Draw(img, img.Rect, paint, image.Point{})
}

// gradient spreads the fill colours down the arrow.
func (s Style) gradient(bounds image.Rectangle) image.Image {
	stops := image.NewNRGBA(image.Rect(0, 0, 1, len(s.Fill)))
	for y, c := range s.Fill {
		stops.SetNRGBA(0, y, c)
	}
	paint := image.NewRGBA(bounds)
	xdraw.BiLinear.Scale(paint, image.Rect(0, 0, s.Size, s.Size), stops, stops.Rect, draw.Src, nil)
	return paint
}

// inkOn returns the text colour that can be read on a background.
func inkOn(background color.Color) color.Color {
	if gray, _ := color.GrayModel.Convert(background).(color.Gray); gray.Y > 150 {
		return color.Black
	}
	return color.White
}
