package picture
import ("testing";"image";"image/png";"image/draw";"os")
func BenchmarkZZ(b *testing.B){ f,_:=os.Open("../../docs/images/demo.png"); m,_:=png.Decode(f); img:=image.NewRGBA(m.Bounds()); draw.Draw(img,img.Rect,m,image.Point{},draw.Src)
 for b.Loop(){ p:=Zoom(img,img.Rect.Size(),image.Rect(60,60,340,240)); b.ReportMetric(float64(len(p.Data)),"B") } }
