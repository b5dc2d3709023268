package tools

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

// pathArguments are the calls that take a path, which stands for the %q.
var pathArguments = [][2]string{
	{"get_window_state", `"window_id":$W,"screenshot_out_file":%q`},
	{"click", `"window_id":$W,"name":"Press","debug_image_out":%q`},
	{"start_recording", `"output_dir":%q`},
	{"replay_trajectory", `"dir":%q`},
	{"set_agent_cursor_style", `"image_path":%q`},
	{"launch_app", `"name":"paint","urls":[%q]`},
}

func TestNoPathLeadsIntoOurOwnFolders(t *testing.T) {
	onFake(t, func(r *rig) {
		r.Setenv("HOME", r.work)
		r.Setenv("USERPROFILE", r.work)
		r.fake.Install(desktop.App{ID: "paint"}, func(desktop.LaunchOptions) *desktoptest.Window { return r.open("paint", "New") })
		r.must(os.MkdirAll(r.dirs.Config, 0o700))
		paths := []string{r.dirs.Config, r.dirs.File(), filepath.Join(r.dirs.Runtime, "new", "x"), "../own/x", "a/../../own/x", "~/../own/x"}
		if runtime.GOOS != "windows" { // Making a link takes a privilege there.
			r.must(os.Symlink(r.dirs.Config, filepath.Join(r.work, "link")))
			r.must(os.Symlink(r.dirs.File(), filepath.Join(r.work, "dangling")))
			paths = append(paths, "link/x", "link/new/x", "dangling")
		}
		for _, path := range paths {
			for _, call := range pathArguments {
				r.refused(r.call(call[0], call[1], path), desktop.Protected, "own folders")
			}
		}
		file := (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(r.dirs.File()), "/")}).EscapedPath()
		for _, address := range []string{"file://" + file, "FILE:" + file, "file://localhost" + file, "file://" + strings.Replace(file, "/own/", "/%6fwn/", 1)} {
			r.refused(r.call("launch_app", `"name":"paint","urls":[%q]`, address), desktop.Protected, "own folders")
		}
		r.nothingSent()
		r.do("get_window_state", pathArguments[0][1], "../own-too/x.png")
	})
}

func TestOnlyAFileThatThisClientMadeIsOverwritten(t *testing.T) {
	onFake(t, func(r *rig) {
		shoot := func(path string) Reply { return r.call("get_window_state", pathArguments[0][1], path) }
		r.write("thesis.png", "mine")
		for _, call := range pathArguments[:2] {
			r.refused(r.call(call[0], call[1], "thesis.png"), desktop.Protected, "thesis.png")
		}
		r.refused(shoot("."), desktop.Protected)
		r.refused(shoot("thesis.png/x"), desktop.InvalidArguments)
		r.refused(shoot("shots/"), desktop.InvalidArguments, "folder")
		if r.nothingSent(); r.read("thesis.png") != "mine" {
			r.Error("the person's file was overwritten")
		}

		for range 2 {
			if reply := shoot("new/shot.png"); reply.IsError || reply.Image != nil || !strings.HasPrefix(r.read("new/shot.png"), "\x89PNG") {
				r.Fatalf("saving gave %.200q", reply.Text)
			}
		}
		if info, err := os.Stat(filepath.Join(r.work, "new/shot.png")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			r.Errorf("others can read the picture: %v %v", info, err)
		}
		first := r.client
		r.connect(ClientInfo{})
		r.refused(shoot("new/shot.png"), desktop.Protected)
		r.client = first
		r.write("new/shot.png", "the person drew on it")
		r.refused(shoot("new/shot.png"), desktop.Protected)
	})
}
