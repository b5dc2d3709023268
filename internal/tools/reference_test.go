package tools

import (
	stdflag "flag"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"
)

var update = stdflag.Bool("update", false, "rewrite docs/tools.md")

// A referenceEntry is what docs/tools.md says of one tool.
type referenceEntry struct {
	Spec
	Facts     string
	Shared    []string    // the arguments that the page explains once
	Arguments [][3]string // the name, values and meaning of the others
}

func entryOf(t *tool) referenceEntry {
	e := referenceEntry{Spec: t.Spec, Facts: "Listed in `all`"}
	for _, set := range t.sets {
		e.Facts += ", `" + string(set) + "`"
	}
	e.Facts += flag(t.memory, " while memory is on") + "." + flag(t.ReadOnly, " Read-only.") + flag(t.Destructive, " Marked destructive.") +
		flag(t.isStep(), " Can be a step.") + flag(t.whileOff && t.Name != computerUseName, " Answers while the switch is off.")
	properties := schemaOf(t.arguments, true).Properties
	shared := strings.Fields(flag(properties["window_id"] != nil, "window_id window pid delivery_mode ") + flag(t.isStep(), "element_index role name row x y from_zoom"))
	for _, f := range fieldsOf(t.arguments) {
		if slices.Contains(shared, f.name) {
			e.Shared = append(e.Shared, f.name)
		} else {
			meaning := strings.TrimSpace(flag(f.is("required"), "**Required.** ") + properties[f.name].Description)
			e.Arguments = append(e.Arguments, [3]string{f.name, f.wants(), meaning})
		}
	}
	return e
}

func TestReferenceIsCurrent(t *testing.T) {
	var entries []referenceEntry
	for _, tool := range table() {
		entries = append(entries, entryOf(tool))
	}
	var page strings.Builder
	if err := template.Must(template.ParseFiles("testdata/reference.md.tmpl")).Execute(&page, entries); err != nil {
		t.Fatal(err)
	}
	const path = "../../docs/tools.md"
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(saved), "\r\n", "\n") != strings.ReplaceAll(page.String(), "\r\n", "\n") {
		t.Errorf("docs/tools.md is out of date (%v): run make docs", err)
	}
}
