package console

import (
	"context"
	"encoding/json"
	"image"
	"image/color"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
	"deskhand/internal/picture"
	"deskhand/internal/policy"
	"deskhand/internal/tools"
)

type object = map[string]any

func TestLogKeepsTheNewestActionsAndPictures(t *testing.T) {
	f := newFixture(t)
	f.Record(look(windowOf("editor")))
	first := f.now().Pictures[0].ID
	for i := range 40 {
		c := look(windowOf("editor"))
		c.Duration = time.Duration(i) * time.Millisecond
		f.Record(c)
	}
	s := f.now()
	if len(s.Actions) != 24 || s.Actions[0].MS != 39 || s.Actions[23].MS != 16 || len(s.Pictures) != 8 {
		t.Errorf("kept %d pictures and the actions %+v", len(s.Pictures), s.Actions)
	}
	if _, err := forward[string](t.Context(), f, "picture", pictureParams{first}); desktop.AsRefusal(err).Code != desktop.NotFound {
		t.Errorf("a dropped picture gave %v", err)
	}
}

func TestMarkFallsOnThePixelThatWasActedOn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := windowOf("editor")
		point := func(name string) image.Point {
			return image.Pt(rapid.IntRange(0, windowSize.X).Draw(t, name+".x"), rapid.IntRange(0, windowSize.Y).Draw(t, name+".y"))
		}
		region, at := image.Rectangle{Min: point("min"), Max: point("max")}.Canon(), point("at")
		log := newActivityLog()
		log.add(tools.Record{Window: w, Picture: &picture.Picture{Window: windowSize, Region: region}})
		log.add(click(windowOf("another app"), at.X, at.Y))
		log.add(click(w, at.X, at.Y))

		var got, want []image.Point
		for _, m := range log.activity().Pictures[0].Marks {
			x, y := math.Floor(m.X*float64(region.Dx())), math.Floor(m.Y*float64(region.Dy()))
			got = append(got, region.Min.Add(image.Pt(int(x), int(y))))
		}
		if at.In(region) {
			want = append(want, at)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("marked %v, want %v", got, want)
		}
	})
}

func TestExclusionDropsWhatTheLogHasOfAWindow(t *testing.T) {
	for app, toml := range map[string]string{"diary": `exclude_apps = ["Dia*"]`, "firefox": `exclude_sites = ["bank.example"]`} {
		t.Run(app, func(t *testing.T) {
			f := newFixture(t)
			f.Record(look(windowOf("editor")))
			f.Record(look(windowOf(app)))
			f.Record(click(windowOf(app), 1, 1))
			f.edit(toml)
			s := f.now()
			shown, _ := json.Marshal(s.activity)
			if len(s.Actions) != 3 || len(s.Pictures) != 1 || strings.Contains(string(shown), app) || strings.Contains(string(shown), "Save") {
				t.Errorf("the page is given %s", shown)
			}
		})
	}
}

func TestCallThatEndsAfterAnExclusionLeavesNoPicture(t *testing.T) {
	f := newFixture(t)
	f.edit(`exclude_apps = ["diary"]`)
	f.Record(look(windowOf("diary")))
	if s := f.now(); len(s.Pictures) != 0 || len(s.Work) != 0 || s.Actions[0].Window != (window{}) {
		t.Errorf("the page is given %+v", s.activity)
	}
}

func TestStateWaitsForNewsAndHoldsTheDaemonMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		start, old := time.Now(), f.now().Revision
		if s := call[state](f, "state", poll{old}); s.Revision != old || time.Since(start) != longPoll {
			t.Errorf("without news, got revision %s after %v", s.Revision, time.Since(start))
		}
		time.AfterFunc(10*time.Second, func() {
			if f.holds.Load() != 1 {
				t.Errorf("a waiting page has %d holds", f.holds.Load())
			}
			f.Record(click(windowOf("editor"), 1, 1))
		})
		if s := call[state](f, "state", poll{old}); len(s.Actions) != 1 || time.Since(start) != longPoll+10*time.Second {
			t.Errorf("with news, got %d actions after %v", len(s.Actions), time.Since(start))
		}
		time.Sleep(2 * betweenPolls)
		if f.holds.Load() != 0 {
			t.Error("a closed page still holds the daemon")
		}
	})
}

func TestLiveSendsAPictureOnlyWhenItDiffers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		first := call[frame](f, "live", liveParams{Window: 1})
		time.AfterFunc(time.Second, func() { f.desk.paint(color.White) })
		if same := call[frame](f, "live", liveParams{Window: 1, After: first.Revision}); same != (frame{Revision: first.Revision}) {
			t.Errorf("a repaint that changed nothing gave %+v", same)
		}
		time.AfterFunc(time.Second, func() { f.desk.paint(color.Black) })
		if next := call[frame](f, "live", liveParams{Window: 1, After: first.Revision}); next.URL != dataURL(plain(color.Black)) {
			t.Errorf("a change gave %+v", next)
		}
	})
}

func TestPrivateDesktopShowsOnThePersonsPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		own, private := newFixture(t), newFixture(t)
		private.desk.paint(color.Black)
		ctx, closeDesktop := context.WithCancel(t.Context())
		go own.Follow(ctx, ":9", private)
		own.Record(look(windowOf("editor")))
		time.Sleep(time.Second)
		seen := look(windowOf("calc"))
		seen.Picture = plain(color.Gray{Y: 99})
		private.Record(seen)
		synctest.Wait()

		s := own.now()
		if len(s.Work) != 2 || s.Work[0].Desktop != ":9" || s.Actions[0].Window.App != "calc" {
			t.Fatalf("the page is given %+v", s.activity)
		}
		if call[string](own, "picture", pictureParams{s.Pictures[0].ID}) != dataURL(seen.Picture) {
			t.Error("the picture is not the private desktop's")
		}
		if call[frame](own, "live", liveParams{Desktop: ":9"}).URL != dataURL(plain(color.Black)) {
			t.Error("the live view is not the private desktop's")
		}
		closeDesktop()
		synctest.Wait()
		if s := own.now(); len(s.Actions) != 2 || len(s.Work) != 1 || len(s.Pictures) != 1 {
			t.Errorf("after the desktop closed, the page is given %+v", s.activity)
		}
	})
}

func TestBadCallsAreRefusedAndChangeNothing(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ method, params, want string }{
		{"settings", `{"exclude_app": ["diary"]}`, "exclude_app"},
		{"settings", `{"memory": true, "retention_days": "long"}`, "retention_days"},
		{"settings", `{"memory": true, "retention_days": 0}`, "from 1 to 3650"},
		{"settings", `[]`, "one JSON object"},
		{"approve", `{"changes": [{"name": "memory", "from": "false", "to": "true"}]}`, "changed again"},
		{"asset", `{"name": "../console.go"}`, "no file"},
		{"memory.forget", `{}`, "nothing was named"},
		{"switch", `{}`, "no call"},
	} {
		if a := f.Call(t.Context(), c.method, []byte(c.params)); a.Error == nil || !strings.Contains(a.Error.Message, c.want) {
			t.Errorf("%s %s gave %+v, want a refusal with %q", c.method, c.params, a.Error, c.want)
		}
	}
	if f.now().Settings.Memory {
		t.Error("a refused call changed a setting")
	}
}

func TestPageCarriesTheGatesMarker(t *testing.T) {
	f := newFixture(t)
	for name, want := range map[string]string{"": "<title>" + policy.PageMarker + "</title>", "words.js": `"` + policy.PageMarker + `"`} {
		if !strings.Contains(call[file](f, "asset", object{"name": name}).Text, want) {
			t.Errorf("%q lacks %s", name, want)
		}
	}
}

func TestEveryFileOfThePageHasAType(t *testing.T) {
	_ = fs.WalkDir(pageFiles, "page", func(path string, entry fs.DirEntry, _ error) error {
		if f, _ := asset(t.Context(), assetParams{strings.TrimPrefix(path, "page/")}); !entry.IsDir() && !strings.Contains(f.Type, "/") {
			t.Errorf("%s has the type %q", path, f.Type)
		}
		return nil
	})
}

// BenchmarkRecord measures what the log adds to every tool call.
func BenchmarkRecord(b *testing.B) {
	f := newFixture(b)
	calls := []tools.Record{look(windowOf("editor")), click(windowOf("editor"), 1, 1)}
	for i := 0; b.Loop(); i++ {
		f.Record(calls[i%2])
	}
}
