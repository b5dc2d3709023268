package tools

import (
	"bytes"
	"image"
	"testing"
	"testing/synctest"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// width returns how wide a picture of the form comes.
func (r *rig) width(members string) int {
	r.Helper()
	size, _, err := image.DecodeConfig(bytes.NewReader(r.call("get_window_state", `"window_id":$W`+members).Image))
	r.must(err)
	return size.Width
}

func TestPictureSettingsBelongToTheirSessionAndClient(t *testing.T) {
	onFake(t, func(r *rig) {
		r.do("start_session", `"session":"a"`)
		r.do("set_config", `"max_image_dimension":320`)
		r.do("set_config", `"session":"a","max_image_dimension":160`)
		r.do("start_session", `"session":"a"`)
		widths := [5]int{r.width(`,"session":"a"`), r.width(""), r.width(`,"session":"never started"`)}
		for range 2 {
			r.do("end_session", `"session":"a"`)
		}
		widths[3] = r.width(`,"session":"a"`)
		r.connect(ClientInfo{})
		if widths[4] = r.width(""); widths != [5]int{160, 320, 320, 320, 640} {
			r.Errorf("the widths are %v", widths)
		}
	})
}

func TestShellCallsAreOneClient(t *testing.T) {
	onFake(t, func(r *rig) {
		r.connect(ClientInfo{Key: "shell", Overrides: config.Overrides{"max_image_dimension": "320"}})
		r.width("")
		r.client.Close()
		r.connect(ClientInfo{Key: "shell"})
		r.do("click", `"window_id":$W,"x":200,"y":200`)
		r.got("down left 401,401", 1)
	})
}

func TestEndingASessionEndsItsCursorAndRecording(t *testing.T) {
	onFake(t, func(r *rig) {
		r.do("start_session", `"session":"a"`)
		r.do("start_recording", `"session":"a","output_dir":"run"`)
		r.do("click", `"window_id":$W,"name":"Press"`)
		r.do("click", `"session":"a","window_id":$W,"name":"Press"`)
		r.do("move_cursor", `"session":"a","x":5,"y":6`)
		r.has(r.do("get_recording_state", `"session":"a"`), "next_turn=2")
		r.has(r.do("get_recording_state", ""), "enabled=false")
		if synctest.Wait(); len(r.fake.Sprites()) != 1 {
			r.Errorf("the sprites are %v", r.fake.Sprites())
		}
		r.do("end_session", `"session":"a"`)
		if synctest.Wait(); len(r.fake.Sprites()) != 0 {
			r.Errorf("the sprites are %v", r.fake.Sprites())
		}
		r.has(r.read("run/index.html"), "Press")
		r.do("click", `"session":"a","window_id":$W,"name":"Press"`)
		r.got("press Press", 3)
	})
}

func TestSessionsAndCursorsAreBounded(t *testing.T) {
	onFake(t, func(r *rig) {
		for i := range maxSessions {
			r.do("start_session", `"session":"%d"`, i)
		}
		r.refused(r.call("start_session", `"session":"more"`), desktop.InvalidArguments, "end_session")
		for i := range maxCursors {
			r.do("get_agent_cursor_state", `"cursor_id":"c%d"`, i)
		}
		r.refused(r.call("get_agent_cursor_state", `"cursor_id":"more"`), desktop.InvalidArguments)
	})
}

func TestCursorShowsWhereTheAgentActsAndCostsNothingWhenStill(t *testing.T) {
	onFake(t, func(r *rig) {
		r.form.Activate()
		r.do("set_agent_cursor_motion", `"glide_duration_ms":2000,"idle_hide_ms":0`)
		r.do("move_cursor", `"x":0,"y":0`)
		synctest.Wait()
		start := time.Now()
		if r.do("click", `"window_id":$W,"name":"Press"`); time.Since(start) > 0 {
			r.Errorf("the click took %v", time.Since(start))
		}
		time.Sleep(3 * time.Second)
		drawn, button := r.fake.Calls("ShowSprite"), r.form.Element("Press").Bounds.Add(r.form.Info().Bounds.Min)
		time.Sleep(time.Hour)
		for _, sprite := range r.fake.Sprites() {
			if !sprite.Min.In(button) {
				r.Errorf("the cursor is at %v and the button at %v", sprite, button)
			}
		}
		if len(r.fake.Sprites()) != 1 || drawn < 10 || r.fake.Calls("ShowSprite") != drawn {
			r.Errorf("%d frames for the glide, then %d", drawn, r.fake.Calls("ShowSprite")-drawn)
		}
		r.must(r.settings.TurnOff())
		if synctest.Wait(); len(r.fake.Sprites()) != 0 {
			r.Error("the cursor shows while the switch is off")
		}
	})
}
