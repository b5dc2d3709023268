package input

import (
	"fmt"
	"image"
	"testing"
	"time"

	"deskhand/internal/testdesk"
)

const parcelPage = `<title>Dropped 0</title><body style="margin:0" ondragover="return false"
	ondrop="if (event.clientX > 400) document.title = 'Dropped ' + ++drops; return false"><script>drops = 0</script>
	<div draggable=true ondragstart="event.dataTransfer.setData('a/b', 'c')" style="width:300px; height:2000px; background:teal">Parcel</div>`

func TestChromiumDropsWhatIsDragged(t *testing.T) { dropsParcels(t, (*testdesk.Desk).Chromium) }

// dropsParcels drags in each mode, and then has the person drag while deskhand's devices are still there.
func dropsParcels(t *testing.T, launch func(*testdesk.Desk, string, ...string) *testdesk.App) {
	desk := testdesk.Start(t)
	window := launch(desk, desk.Serve(parcelPage))
	agent, pad := desk.Deskhand().Connect(), desk.Pad()
	agent.Read(window.ID, "Parcel")
	modes := []string{"foreground", "background", "foreground", "background"}
	for n, mode := range modes {
		pad.Activate()
		agent.Do("drag", testdesk.Args{"window_id": window.ID, "from_x": 100 + 30*n, "from_y": 400, "to_x": 600, "to_y": 450, "delivery_mode": mode})
		desk.AwaitWindow(fmt.Sprint("Dropped ", n+1))
	}

	window.Activate()
	person, from := desk.Person(), window.Bounds().Min.Add(image.Pt(250, 300))
	release := person.HoldButton(from, 1)
	for step := range 20 {
		time.Sleep(20 * time.Millisecond)
		person.Move(from.Add(image.Pt(20*step, 0)))
	}
	release()
	desk.AwaitWindow(fmt.Sprint("Dropped ", len(modes)+1))
}

func TestThePersonCanClickWhereWeLastDid(t *testing.T) {
	s := newScene(t)
	p := s.behind(testdesk.GTK3)
	s.agent.Do("click", at(p, "button"))
	p.Activate()
	s.Person().Click(p.OnScreen("button"))
	p.AwaitState("both clicks", func(state testdesk.State) bool { return state.Presses == 2 })
}
