package tools

import (
	"encoding/json"
	"image"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

// qwenSurface is the 35 tools of Qwen Code's built-in computer use. Each line has
// a tool's required arguments, then | and the optional ones.
const qwenSurface = `
bring_to_front pid:int | window_id:int
check_for_update |
check_permissions | prompt:bool
click pid:int | action=press,show_menu,pick,confirm,cancel,open debug_image_out:str session:str count:int element_index:int window_id:int from_zoom:bool modifier:list x:num y:num
double_click pid:int | element_index:int window_id:int session:str x:num y:num
drag pid:int from_x:num from_y:num to_x:num to_y:num | button=left,right,middle duration_ms=0,10000 from_zoom:bool modifier:list session:str steps=1,200 window_id:int
end_session session:str |
get_accessibility_tree |
get_agent_cursor_state | cursor_id:str
get_config |
get_cursor_position |
get_recording_state |
get_screen_size |
get_window_state pid:int window_id:int | capture_mode=som,vision,ax query:str screenshot_out_file:str session:str
hotkey pid:int keys:list | session:str window_id:int
kill_app pid:int |
launch_app | additional_arguments:list urls:list bundle_id:str name:str creates_new_application_instance:bool electron_debugging_port:int webkit_inspector_port:int
list_apps |
list_windows | on_screen_only:bool pid:int
move_cursor x:num y:num | cursor_id:str session:str
page action=execute_javascript,get_text,query_dom,click_element,enable_javascript_apple_events | attributes:list bundle_id:str css_selector:str javascript:str selector:str pid:int window_id:int user_has_confirmed_enabling:bool
press_key pid:int key:str | element_index:int window_id:int modifiers:list session:str
replay_trajectory dir:str | delay_ms=0,10000 stop_on_error:bool
right_click pid:int | element_index:int window_id:int modifier:list session:str x:num y:num
scroll pid:int direction=up,down,left,right | amount=1,50 by=line,page element_index:int window_id:int session:str
set_agent_cursor_enabled enabled:bool | cursor_id:str
set_agent_cursor_motion | arc_flow:num arc_size:num cursor_opacity=0,0.5,1 cursor_size=16,32.5 end_handle:num spring:num start_handle:num cursor_color:str cursor_icon:str cursor_id:str cursor_label:str dwell_after_click_ms=0,2.5,5000 glide_duration_ms=50,60.5,5000 idle_hide_ms=0,2.5,60000 turn_radius=1,2.5,1000
set_agent_cursor_style | bloom_color:str cursor_id:str image_path:str gradient_colors:list
set_config | capture_mode=som,vision,ax experimental_pip:bool experimental_pip_geometry:str max_image_dimension=0,1568
set_value pid:int window_id:int element_index:int value:str | session:str
start_recording output_dir:str | record_video:bool
start_session session:str |
stop_recording |
type_text pid:int text:str | delay_ms=0,200 element_index:int window_id:int session:str
zoom window_id:int x1:num y1:num x2:num y2:num | pid:int`

// samples returns an argument's name, and values of it that the host may send.
func samples(argument string) (name string, values []any) {
	if name, kind, ok := strings.Cut(argument, ":"); ok {
		return name, map[string][]any{"int": {2}, "num": {2, 2.5}, "str": {"a"}, "bool": {true, false}, "list": {[]string{"ctrl", "a"}}}[kind]
	}
	name, listed, _ := strings.Cut(argument, "=")
	for value := range strings.SplitSeq(listed, ",") {
		if json.Valid([]byte(value)) {
			values = append(values, json.Number(value))
		} else {
			values = append(values, value)
		}
	}
	return name, values
}

func TestEveryArgumentOfQwensToolsIsAccepted(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(qwenSurface), "\n")
	if len(lines) != 35 {
		t.Fatalf("the surface has %d tools", len(lines))
	}
	for _, line := range lines {
		name, arguments, _ := strings.Cut(line, " ")
		tool, err := find(Core, name)
		if err != nil {
			t.Fatal(err)
		}
		required, optional, _ := strings.Cut(arguments, "|")
		for argument := range strings.FieldsSeq(required + optional) {
			key, values := samples(argument)
			for _, value := range values {
				given := object{}
				for other := range strings.FieldsSeq(required) {
					key, values := samples(other)
					given[key] = values[0]
				}
				given[key] = value
				if _, _, err := tool.decode([]byte(compact(given))); err != nil {
					t.Errorf("%s %s: %v", name, compact(given), err)
				}
			}
		}
	}
}

func TestQwensActionsReachTheApp(t *testing.T) {
	for _, c := range []struct{ tool, members, logged string }{
		{"click", `"element_index":%[1]d,"action":"press","count":1,"modifier":[]`, "press Press"},
		{"click", `"element_index":%[1]d,"action":"pick"`, "press Press"},
		{"click", `"element_index":%[1]d,"action":"confirm"`, "press Press"},
		{"click", `"element_index":%[1]d,"action":"show_menu"`, "down right"},
		{"click", `"element_index":%[1]d,"action":"open"`, "up left 110,108 x2"},
		{"click", `"element_index":%[1]d,"action":"cancel"`, "key escape"},
		{"click", `"x":300.4,"y":200,"count":3,"modifier":["cmd","option"],"from_zoom":false`, "up left 300,200 alt+cmd+ x3"},
		{"double_click", `"x":300,"y":200`, "up left 300,200 x2"},
		{"right_click", `"x":300,"y":200,"modifier":["shift"]`, "up right 300,200 shift+"},
		{"drag", `"from_x":300,"from_y":200,"to_x":400,"to_y":300,"button":"right","duration_ms":500,"steps":2,"modifier":["ctrl"]`, "up right 400,300 ctrl+"},
		{"scroll", `"direction":"down"`, "wheel 0,3 at 320,240"},
		{"scroll", `"direction":"left","amount":50,"by":"line","element_index":%[1]d`, "wheel -50,0 at 110,108"},
		{"hotkey", `"keys":["cmd","shift","S"]`, "key shift+cmd+s"},
		{"press_key", `"key":"f12","modifiers":["fn","ctrl"]`, "key ctrl+fn+f12"},
		{"press_key", `"key":"space","element_index":%[1]d`, "press Press"},
		{"type_text", `"text":"é","delay_ms":30,"element_index":%[2]d`, "text é"},
		{"set_value", `"value":"x","element_index":%[2]d`, "set Name"},
	} {
		each(t, c.tool+" "+c.logged, func(r *rig) {
			r.connect(ClientInfo{Name: qwenBuiltIn})
			r.has(r.do("get_window_state", `"pid":$P,"window_id":$W`), "[element_index ")
			r.do(c.tool, `"pid":$P,"window_id":$W,"session":"s%[1]d%[2]d",`+c.members, r.index("Press"), r.index("Name"))
			if r.got(c.logged, 1); len(r.person.Log()) > 0 || !r.person.Info().Active {
				r.Errorf("the person's window got %q", r.person.Log())
			}
		})
	}
}

func TestQwensQueriesAnswerFromTheDesktop(t *testing.T) {
	onFake(t, func(r *rig) {
		r.fake.SetPointer(image.Pt(12, 34))
		r.fake.Open(desktop.Window{App: "mail", Title: "Tucked away", Minimized: true}, nil)
		r.fake.Install(desktop.App{ID: "org.example.Paint", Name: "Paint"}, func(opts desktop.LaunchOptions) *desktoptest.Window {
			return r.open("org.example.Paint", strings.Join(append(opts.Args, opts.Open...), " "))
		})
		r.has(r.do("list_windows", ""), `"Invoice"`, `"Diary"`, "minimized")
		r.lacks(r.do("list_windows", `"on_screen_only":true`)+r.do("get_accessibility_tree", ""), "Tucked away")
		r.lacks(r.do("list_windows", `"pid":$P`), "Diary")
		r.has(r.do("get_screen_size", ""), "1920x1080", "scale_factor=1")
		r.has(r.do("get_cursor_position", ""), "x=12 y=34")
		r.has(r.do("check_permissions", `"prompt":false`), "accessibility=true", "screen_recording=true")
		r.has(r.do("check_for_update", ""), "1.2.3", "update_available")
		r.has(r.do("list_apps", ""), `"Paint"`, "running")
		r.has(r.do("launch_app", `"bundle_id":"org.example.Paint","name":"other","additional_arguments":["-n"],"urls":["https://example.org/"]`), `"-n https://example.org/"`)
		if !r.person.Info().Active {
			r.Error("the launch kept the person's focus")
		}
		if r.do("bring_to_front", `"pid":$P`); !r.form.Info().Active {
			r.Error("the form is not in front")
		}
		r.do("kill_app", `"pid":$P`)
		r.lacks(r.do("list_windows", ""), "Invoice")
	})
}

func TestArgumentWithNoEffectIsNamed(t *testing.T) {
	const window = `"pid":$P,"windowId":$W,`
	for _, c := range []struct{ tool, members, idle string }{
		{"set_config", `"experimental_pip":true,"experimental_pip_geometry":"1x1"`, "experimental_pip experimental_pip_geometry"},
		{"set_agent_cursor_motion", `"arc_flow":1,"arc_size":1,"spring":1,"start_handle":1,"end_handle":1,"turn_radius":2,"dwell_after_click_ms":1,"cursor_icon":"a"`,
			"arc_flow arc_size spring start_handle end_handle turn_radius dwell_after_click_ms cursor_icon"},
		{"launch_app", `"name":"paint","webkit_inspector_port":9,"creates_new_application_instance":true`, "webkit_inspector_port creates_new_application_instance"},
		{"page", `"action":"enable_javascript_apple_events","bundle_id":"a","user_has_confirmed_enabling":true`, "bundle_id user_has_confirmed_enabling"},
		{"get_window_state", `"window_id":$W,"capture_mode":"vision","query":"a"`, "query"},
		{"get_window_state", `"window_id":$W,"capture_mode":"vision","changes":true`, "changes"},
		{"click", `"window_id":$W,"name":"Press","from_zoom":true`, "from_zoom"},
		{"click", `"window_id":$W,"x":300,"y":200,"action":"cancel","count":2`, "x y count"},
		{"click", `"window_id":$W,"x":300,"y":200,"action":"show_menu","button":"middle"`, "button"},
		{"run_steps", `"window_id":$W,"steps":[{"tool":"click","name":"Press","debug_image_out":"a.png"}]`, "debug_image_out"},
		{"computer_use", window + `"action":"key","key":"a","text":"b","amount":2`, "text amount"},
	} {
		each(t, c.tool+" "+c.idle, func(r *rig) {
			r.fake.Install(desktop.App{ID: "paint"}, func(desktop.LaunchOptions) *desktoptest.Window { return r.open("paint", "New") })
			text := r.do(c.tool, c.members)
			_, named, _ := strings.Cut(text, "no effect")
			if r.has(named, strings.Fields(c.idle)...); c.tool == "computer_use" && !json.Valid([]byte(text)) {
				r.Errorf("that is not JSON: %s", text)
			}
		})
	}
}

func TestNextStepAfterABackgroundRefusalSuitsTheClient(t *testing.T) {
	onFake(t, func(r *rig) {
		r.form.RefuseBackground()
		r.refused(r.call("press_key", `"window_id":$W,"key":"a"`), desktop.BackgroundUnavailable, `delivery_mode "foreground"`)
		r.refused(r.call("computer_use", `"action":"key","pid":$P,"windowId":$W,"key":"a"`), desktop.BackgroundUnavailable, `deliveryMode "foreground"`)
		r.connect(ClientInfo{Name: qwenBuiltIn})
		r.refused(r.call("press_key", `"pid":$P,"key":"a"`), desktop.BackgroundUnavailable, "bring_to_front")
		r.holds("Name", "")
		r.do("bring_to_front", `"pid":$P`)
		r.do("press_key", `"pid":$P,"key":"a"`)
		r.holds("Name", "a")
	})
}
