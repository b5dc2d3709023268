package tools

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

func namesIn(set Set, memory bool) (names []string) {
	for _, spec := range List(set, memory) {
		names = append(names, spec.Name)
	}
	return names
}

func TestSetsListTheirTools(t *testing.T) {
	const core = "list_windows get_window_state zoom click drag scroll type_text press_key set_value invoke_menu wait_for run_steps " +
		"list_apps launch_app bring_to_front kill_app page screen_now"
	for set, listed := range map[Set]string{Core: core, Window: "computer_use screen_now", Screen: "screen_now"} {
		for memory, more := range map[bool]string{false: "", true: " screen_timeline screen_search screen_get"} {
			got, want := slices.Sorted(slices.Values(namesIn(set, memory))), slices.Sorted(strings.FieldsSeq(listed+more))
			if !slices.Equal(got, want) {
				t.Errorf("%s with memory %t lists %q, want %q", set, memory, got, want)
			}
		}
	}
	all := slices.Sorted(slices.Values(namesIn(All, true)))
	if len(slices.Compact(all)) != len(table()) {
		t.Errorf("all lists %q of %d tools", all, len(table()))
	}
}

func TestDefaultListFitsThePrompt(t *testing.T) {
	for _, memory := range []bool{false, true} {
		var list []any
		for _, spec := range List(Core, memory) {
			list = append(list, object{
				"name": spec.Name, "description": spec.Description, "inputSchema": spec.Schema,
				"annotations": object{"readOnlyHint": spec.ReadOnly, "destructiveHint": spec.Destructive},
			})
		}
		size := len(compact(object{"tools": list}))
		if t.Logf("%d bytes with memory %t", size, memory); size > 15_000 {
			t.Error("that is over 15,000")
		}
	}
}

func TestSchemasAreOnesThatEveryProviderTakes(t *testing.T) {
	for _, spec := range slices.Concat(List(All, true), List(Core, true)) {
		data, err := json.Marshal(spec.Schema)
		var schema object
		if err != nil || json.Unmarshal(data, &schema) != nil || schema["type"] != "object" || schema["properties"] == nil {
			t.Fatalf("%s has the schema %s: %v", spec.Name, data, err)
		}
		checkPlain(t, spec.Name, schema)
		if _, err := spec.Schema.Resolve(&jsonschema.ResolveOptions{}); err != nil {
			t.Errorf("%s: %v", spec.Name, err)
		}
		if !regexp.MustCompile(`^[a-z_]{1,50}$`).MatchString(spec.Name) || !strings.HasSuffix(spec.Description, ".") || spec.ReadOnly && spec.Destructive {
			t.Errorf("the row of %s is %+v", spec.Name, spec)
		}
	}
}

func checkPlain(t *testing.T, path string, schema object) {
	t.Helper()
	for key := range schema {
		if !slices.Contains(strings.Fields("type description properties required items enum minimum maximum"), key) {
			t.Errorf("%s uses %s", path, key)
		}
	}
	kind, ok := schema["type"].(string)
	items, hasItems := schema["items"].(object)
	if !ok || hasItems != (kind == "array") {
		t.Errorf("%s is %v", path, schema)
	}
	if hasItems {
		checkPlain(t, path+"[]", items)
	}
	properties, _ := schema["properties"].(object)
	for name, p := range properties {
		checkPlain(t, path+"."+name, p.(object))
	}
	required, _ := schema["required"].([]any)
	for _, name := range required {
		if properties[name.(string)] == nil {
			t.Errorf("%s requires %s and does not list it", path, name)
		}
	}
}

func TestToolsThatCanRunAnythingSaySo(t *testing.T) {
	risky := strings.Fields("click type_text press_key run_steps launch_app kill_app page replay_trajectory computer_use")
	for _, spec := range List(All, true) {
		if slices.Contains(risky, spec.Name) && !spec.Destructive {
			t.Errorf("%s is not marked destructive", spec.Name)
		}
	}
}

func TestNarrowSetsCallNothingElse(t *testing.T) {
	for _, set := range []Set{Window, Screen} {
		each(t, string(set), func(r *rig) {
			r.change(func(s *config.Settings) { s.Memory = true })
			r.connect(ClientInfo{Set: set})
			for _, name := range namesIn(All, true) {
				if !slices.Contains(namesIn(set, true), name) {
					r.refused(r.call(name, `"window_id":$W,"name":"Press"`), desktop.InvalidArguments, "no tool", "screen_now")
				}
			}
			if n := r.fake.Calls("Windows"); n != 0 {
				r.Errorf("the desktop was asked %d times", n)
			}
			r.has(r.do("screen_now", ""), `"Diary"`)
		})
	}
}

func TestNarrowSetsAreNotSentToToolsThatTheyLack(t *testing.T) {
	onFake(t, func(r *rig) {
		r.connect(ClientInfo{Set: Window})
		r.fake.Fill(desktop.ClipboardSelection, 77)
		var texts []string
		for _, members := range []string{
			`"action":"observe","pid":$P,"windowId":9`,
			`"action":"observe","pid":7,"windowId":$W`,
			`"action":"click","pid":$P,"windowId":$W,"elementToken":"999"`,
			`"action":"type","pid":$P,"windowId":$W,"text":"\u0007"`,
			`"action":"key","pid":$P,"windowId":$W,"key":"ctrl+v"`,
		} {
			texts = append(texts, r.call("computer_use", members).Text)
		}
		r.form.Close()
		r.person.Close()
		r.connect(ClientInfo{Set: Screen})
		for _, text := range append(texts, r.call("screen_now", "").Text) {
			r.lacks(text, "list_windows", "get_window_state", "press_key", "type_text", "window_id", `"ok"`)
		}
	})
}
