package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"deskhand/internal/desktop"
)

// A field is one argument of a tool, read from a struct field's tags:
//
//	json:"name"
//	doc:"what it is for"
//	help:"the same"     where the default list does without it, to stay short
//	enum:"left right"   the values that a string may have
//	range:"1 50"        the bounds of a number, or of a list's length
//	arg:"required"      it must be given
//	arg:"unlisted"      it is accepted, but listed only in the set All
//	arg:"inert"         the same, and the reply says that it has no effect
//	arg:"inline"        it is a struct whose fields are the arguments
//
// A pointer tells an absent argument from a zero one.
type field struct {
	reflect.StructField
	name      string
	enum      []string
	low, high *float64
}

func (f field) is(flag string) bool { return f.Tag.Get("arg") == flag }

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, sf := range reflect.VisibleFields(t) {
		f := field{StructField: sf, name: sf.Tag.Get("json"), enum: strings.Fields(sf.Tag.Get("enum"))}
		if low, high, ok := strings.Cut(sf.Tag.Get("range"), " "); ok {
			f.low, f.high = bound(low), bound(high)
		}
		if f.name != "" {
			fields = append(fields, f)
		} else if f.is("inline") {
			for _, inner := range fieldsOf(sf.Type) {
				inner.Index = slices.Concat(sf.Index, inner.Index)
				fields = append(fields, inner)
			}
		}
	}
	return fields
}

func bound(s string) *float64 {
	if f, err := strconv.ParseFloat(s, 64); err == nil {
		return &f
	}
	return nil
}

// typeSchema gives the schema of a Go type. It uses only what every model provider takes.
func typeSchema(t reflect.Type) *jsonschema.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return typeSchema(t.Elem())
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: typeSchema(t.Elem())}
	case reflect.String:
		return &jsonschema.Schema{Type: "string"}
	default:
		if custom, ok := reflect.TypeAssert[interface{ schema() *jsonschema.Schema }](reflect.New(t)); ok {
			return custom.schema()
		}
		return &jsonschema.Schema{Type: "object"}
	}
}

func schemaOf(t reflect.Type, whole bool) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range fieldsOf(t) {
		if !whole && (f.is("unlisted") || f.is("inert")) {
			continue
		}
		p := typeSchema(f.Type)
		if p.Description = f.Tag.Get("doc") + flag(whole, f.Tag.Get("help")); f.is("inert") {
			p.Description = "Has no effect."
		}
		for _, value := range f.enum {
			p.Enum = append(p.Enum, value)
		}
		if p.Type != "array" && f.high != nil {
			p.Minimum, p.Maximum = f.low, f.high
		}
		if f.is("required") {
			s.Required = append(s.Required, f.name)
		}
		s.Properties[f.name], s.PropertyOrder = p, append(s.PropertyOrder, f.name)
	}
	return s
}

// A scalar is a string that may also come as a number, true or false, which is how a
// model writes a slider's or a check box's value.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if len(raw) > 0 && !strings.ContainsRune(`"[{`, rune(raw[0])) {
		*s = scalar(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(s))
}

// given is a call's arguments by name.
type given map[string]json.RawMessage

// dropNulls makes a null count as absent.
func (g given) dropNulls() {
	maps.DeleteFunc(g, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
}

// decode reads a JSON object as the tool's arguments. It also returns the names of
// those that have no effect.
func (t *tool) decode(raw json.RawMessage) (h handler, inert []string, err error) {
	var values given
	if len(bytes.TrimSpace(raw)) > 0 {
		if err := json.Unmarshal(raw, &values); err != nil {
			return nil, nil, desktop.InvalidArguments.Errorf(`the arguments are not a JSON object. Write them as {"name": value}`)
		}
	}
	values.dropNulls()
	if session, ok := values["session"]; ok && json.Unmarshal(session, new(string)) != nil {
		return nil, nil, desktop.InvalidArguments.Errorf("the argument session has the wrong type. Give a string")
	}
	fields, args := fieldsOf(t.arguments), reflect.New(t.arguments).Elem()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name != "session" && !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
			return nil, nil, desktop.InvalidArguments.Errorf("%s has no argument %.60q. %s", t.Name, name, takes(fields))
		}
	}
	for _, f := range fields {
		value, ok := values[f.name]
		switch {
		case !ok && f.is("required"):
			return nil, nil, desktop.InvalidArguments.Errorf("%s needs the argument %s. %s", t.Name, f.name, takes(fields))
		case !ok:
			continue
		case !f.set(args.FieldByIndex(f.Index), value):
			return nil, nil, desktop.InvalidArguments.Errorf("the argument %s has the wrong type or value. Give %s", f.name, f.wants())
		case f.is("inert"):
			inert = append(inert, f.name)
		}
	}
	h, _ = reflect.TypeAssert[handler](args.Addr())
	ignored := ignoredBy(h)
	for _, f := range fields {
		if slices.Contains(ignored, f.name) && !args.FieldByIndex(f.Index).IsZero() {
			inert = append(inert, f.name)
		}
	}
	return h, inert, nil
}

// ignoredBy names the arguments that the others leave without effect, given or not.
func ignoredBy(arguments any) []string {
	if a, ok := arguments.(interface{ ignores() string }); ok {
		return strings.Fields(a.ignores())
	}
	return nil
}

// noEffect says that arguments had no effect, or is empty.
func noEffect(inert []string) string {
	return flag(len(inert) > 0, "no effect here: "+strings.Join(inert, ", "))
}

func takes(fields []field) string {
	var names []string
	for _, f := range fields {
		if !f.is("inert") {
			names = append(names, f.name)
		}
	}
	if len(names) == 0 {
		return "It takes none"
	}
	return "It takes " + strings.Join(names, ", ")
}

// set stores a JSON value, and reports whether the field allows it.
func (f field) set(v reflect.Value, raw json.RawMessage) bool {
	// JSON has one kind of number, so 3.0 is an integer too. As text, 12.00 stays as it is written.
	var n float64
	if json.Unmarshal(raw, &n) == nil && typeSchema(f.Type).Type != "string" && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		raw = strconv.AppendInt(nil, int64(n), 10)
	}
	if json.Unmarshal(raw, v.Addr().Interface()) != nil {
		return false
	}
	if v = reflect.Indirect(v); v.Kind() == reflect.Slice {
		n = float64(v.Len())
	}
	return (f.low == nil || n >= *f.low) && (f.high == nil || n <= *f.high) && (len(f.enum) == 0 || slices.Contains(f.enum, v.String()))
}

func (f field) wants() string {
	if len(f.enum) > 0 {
		return oneOf(f.enum)
	}
	s := typeSchema(f.Type)
	text := map[string]string{"boolean": "true or false", "integer": "a whole number", "number": "a number", "string": "a string", "object": "an object"}[s.Type]
	if s.Items != nil {
		text = "a list of " + s.Items.Type + "s"
		if f.low != nil {
			text += " with a length"
		}
	}
	switch {
	case f.Type.Kind() == reflect.Uint64:
		return text + " of 0 or more"
	case f.high != nil:
		return fmt.Sprintf("%s from %.0f to %.0f", text, *f.low, *f.high)
	case f.low != nil:
		return fmt.Sprintf("%s of %.0f or more", text, *f.low)
	}
	return text
}

func oneOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
