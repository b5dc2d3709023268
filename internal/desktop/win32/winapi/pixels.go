package winapi

import (
	"encoding/binary"
	"image"
	"math/bits"
)

// FromBGRA copies a part of a bitmap in Windows' byte order into an opaque
// picture that starts at (0,0).
func FromBGRA(pixels []byte, stride int, part image.Rectangle) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: part.Size()})
	for y := range part.Dy() {
		from, to := pixels[(part.Min.Y+y)*stride+4*part.Min.X:], img.Pix[y*img.Stride:][:img.Stride]
		for x := 0; x < len(to); x += 4 {
			binary.LittleEndian.PutUint32(to[x:], bits.ReverseBytes32(binary.LittleEndian.Uint32(from[x:]))>>8|0xFF000000)
		}
	}
	return img
}
