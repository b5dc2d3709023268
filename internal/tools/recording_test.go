package tools

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

func (r *rig) addRows(labels ...string) {
	for _, label := range labels {
		r.add(desktoptest.Node(desktop.Row, "", desktoptest.Node(desktop.Cell, label), desktoptest.Node(desktop.Checkbox, "Paid")))
	}
}

// recordForm records one action by each way of naming a place, and starts the app again.
func (r *rig) recordForm() {
	r.addRows("Ada", "Bob")
	r.do("start_recording", `"output_dir":"run"`)
	r.do("type_text", `"element_index":%d,"text":"Ada"`, r.index("Name"))
	r.refused(r.call("click", `"window_id":$W,"name":"Nowhere"`), desktop.NotFound)
	r.do("run_steps", `"pid":$P,"steps":[{"tool":"set_value","name":"Colour","value":"Blue"},{"tool":"click","name":"Paid","row":"Bob"}]`)
	r.do("computer_use", `"action":"click","pid":$P,"windowId":$W,`+r.pixel("Press"))
	r.has(r.do("stop_recording", ""), "turns=4", "index.html")
	r.form.Close()
	r.form = r.fake.OpenForm("*Invoice")
}

func TestReplayFindsItsPlacesByMeaning(t *testing.T) {
	onFake(t, func(r *rig) {
		r.recordForm()
		r.addRows("Bob", "Cy", "Ada")
		r.form.Update(func(w *desktop.Window) { w.Bounds = image.Rect(0, 0, 900, 700) })
		r.form.Edit("Press", func(e *desktop.Element) { e.Bounds = e.Bounds.Add(image.Pt(400, 500)) })
		r.has(r.do("replay_trajectory", `"dir":"run"`), "replayed 4 of 4")
		r.holds("Name", "Ada")
		r.holds("Colour", "Blue")
		if r.got("press Press", 1); !r.form.Element("Paid").State.Has(desktop.Checked) {
			r.Errorf("Bob has not paid: %q", r.form.Log())
		}
	})
}

// The first release recorded testdata/format1. It is never to be written again.
func TestAReleasedRecordingReplaysWhole(t *testing.T) {
	onFake(t, func(r *rig) {
		r.must(os.CopyFS(filepath.Join(r.work, "run"), os.DirFS("testdata/format1")))
		r.addRows("Bob", "Ada")
		r.has(r.do("replay_trajectory", `"dir":"run"`), "replayed 4 of 4")
		r.holds("Name", "Ada")
		r.holds("Colour", "Blue")
		if r.got("press Press", 1); !r.form.Element("Paid").State.Has(desktop.Checked) {
			r.Errorf("Bob has not paid: %q", r.form.Log())
		}
	})
}

func TestReplayStopsWhereTheScreenDiffers(t *testing.T) {
	onFake(t, func(r *rig) {
		r.recordForm()
		r.addRows("Ada")
		r.refused(r.call("replay_trajectory", `"dir":"run"`), desktop.NotFound, "turn 3", `"Bob"`, "replayed 2 of 4")
		r.got("press", 0)
		r.refused(r.call("replay_trajectory", `"dir":"run","stop_on_error":false`), desktop.NotFound, "replayed 3 of 4")
		r.got("press", 1)
	})
}

func TestDamagedRecordingReplaysNothing(t *testing.T) {
	onFake(t, func(r *rig) {
		r.recordForm()
		const last = "run/turn-00004/action.json"
		whole, sent := r.read(last), r.fake.Sent()
		for damage := range slices.Chunk([]string{
			`"computer_use"`, `"kill_app"`, `"computer_use"`, `"clik"`, `"click"`, `"observe"`, `"click"`, `"type"`, `"from"`, `"to"`, `"button"`, `""`, "}\n", "",
		}, 2) {
			r.write(last, strings.Replace(whole, damage[0], damage[1], 1))
			r.refused(r.call("replay_trajectory", `"dir":"run"`), desktop.InvalidArguments, "nothing was replayed", "turn-00004")
		}
		if r.fake.Sent() != sent {
			r.Errorf("the form got %q", r.form.Log())
		}
	})
}
