"""The probe in GTK 3 and GTK 4."""

import os

import gi
from gi.repository import Gdk, GdkPixbuf, Gio, GLib, Gtk

import core


def held(state):
    kind = Gdk.ModifierType
    alt, meta = 1 << 3, 1 << 6 | kind.SUPER_MASK
    return core.mods(state & kind.CONTROL_MASK, int(state) & alt, state & kind.SHIFT_MASK, int(state) & int(meta))


class Form(core.Window):
    """What both versions share."""

    def __init__(self, name, title, rows):
        super().__init__(name, rows)
        self.top = self.window(title)
        self.top.connect("notify::is-active", lambda *_: self.log("focus_in" if self.top.is_active() else "focus_out"))
        self.top.connect("realize", lambda _: self.top.get_frame_clock().connect("after-paint", self.on_paint))
        self.build()
        self.show(self.top)

    def window(self, title):
        return Gtk.Window(title=title)

    def on_paint(self, _):
        self.painted = True

    def key_event(self, kind, keyval, state):
        self.key(kind, chr(Gdk.keyval_to_unicode(keyval)), Gdk.keyval_name(keyval) or "", held(state))

    def box(self, *children, vertical=False):
        box = Gtk.Box(orientation=int(vertical), spacing=6)
        for child in children:
            self.add(box, child)
        return box

    def keep(self, name, widget, label=None, signal=None):
        self.widgets[name] = widget
        if label:
            self.label(widget, label)
        if signal:
            widget.connect(signal, lambda *_: self.changed(name))
        return widget

    def button(self, name, label):
        button = self.keep(name, Gtk.Button(label=label))
        button.connect("clicked", lambda _: self.clicked(name))
        return button

    def scrolled(self, child, height):
        scroller = Gtk.ScrolledWindow(height_request=height, hexpand=True)
        self.add(scroller, child)
        return scroller

    def notes(self):
        view = self.keep("notes", Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR), "Notes")
        view.get_buffer().connect("changed", lambda _: self.changed("notes"))
        return self.scrolled(view, 70)

    def items(self):
        store = Gtk.ListStore(str)
        for row in range(self.rows):
            store.append([f"Item {row + 1}"])
        view = self.keep("list", Gtk.TreeView(model=store, headers_visible=False, enable_search=False), "Items")
        view.append_column(Gtk.TreeViewColumn("Item", Gtk.CellRendererText(), text=0))
        view.get_selection().connect("changed", lambda _: self.changed("list"))
        return self.scrolled(view, 120)

    def build(self):
        keep = self.keep
        name = keep("name", Gtk.Entry(), "Name", "changed")
        password = keep("password", Gtk.Entry(visibility=False, hexpand=True), "Password", "changed")
        show = keep("show", Gtk.CheckButton(label="Show password"), None, "toggled")
        show.connect("toggled", lambda _: password.set_visibility(show.get_active()))
        slider = keep("slider", Gtk.Scale.new_with_range(0, 0, 100, 1), "Volume", "value-changed")
        slider.set_hexpand(True)
        slider.set_draw_value(False)
        pixels = GLib.Bytes(core.canvas_pixels())
        canvas = keep("canvas", self.picture(GdkPixbuf.Pixbuf.new_from_bytes(pixels, 0, False, 8, *core.CANVAS, 3 * core.CANVAS[0])), "Canvas")
        canvas.set_halign(Gtk.Align.START)
        self.add(self.top, self.box(
            self.menu_bar(),
            name,
            self.notes(),
            self.box(password, show),
            self.box(self.button("button", "Press"), self.button("open", "Open dialog"), keep("status", Gtk.Label(label="Presses: 0"))),
            self.box(keep("check", Gtk.CheckButton(label="Agree"), None, "toggled"), self.combo(), slider),
            self.items(),
            canvas,
            vertical=True,
        ))
        self.top.set_default_size(520, 480)
        name.grab_focus()

    def open_dialog(self):
        self.dialog = dialog = Gtk.Dialog(title=core.DIALOG, transient_for=self.top, modal=True)
        answer = Gtk.Entry(activates_default=True)
        self.label(answer, "Answer")
        self.add(dialog.get_content_area(), answer)
        dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, "OK", Gtk.ResponseType.OK)
        dialog.set_default_response(Gtk.ResponseType.OK)

        def finish(response):
            self.log("dialog_close", "ok" if response == Gtk.ResponseType.OK else "cancel", answer.get_text())
            self.dialog = None
            dialog.destroy()

        self.log("dialog_open")
        self.run_dialog(finish)

    def value(self, name):
        widget = self.widgets.get("list" if name == "scroll" else name)
        match name:
            case "notes":
                return widget.get_buffer().props.text
            case "show" | "check":
                return widget.get_active()
            case "combo":
                return core.COLOURS[widget.get_property(self.CHOICE)]
            case "slider":
                return round(widget.get_value())
            case "list":
                store, row = widget.get_selection().get_selected()
                return store[row][0] if row else ""
            case "scroll":
                return int(widget.get_vadjustment().get_value())
        return widget.get_text()

    def scale(self):
        return self.top.get_scale_factor()

    def focused(self, widget):
        focus = self.top.get_focus()
        return focus is not None and (focus is widget or focus.is_ancestor(widget))

    def set_text(self, name, text):
        widget = self.widgets[name]
        (widget.get_buffer() if name == "notes" else widget).set_text(text)

    def retitle(self, _, title):
        self.top.set_title(title)

    def relabel(self, name, text):
        self.widgets[name].set_label(text)

    def focus(self, name, _):
        self.widgets[name].grab_focus()

    def destroy(self, widget):
        widget.get_parent().remove(widget)


class Form3(Form):
    CHOICE = "active"

    def add(self, parent, child):
        parent.add(child)

    def show(self, widget):
        widget.show_all()

    def label(self, widget, text):
        widget.get_accessible().set_name(text)

    def area(self, widget):
        at = widget.translate_coordinates(self.top, 0, 0) or (0, 0)
        return (*at, widget.get_allocated_width(), widget.get_allocated_height())

    def combo(self):
        combo = Gtk.ComboBoxText()
        for colour in core.COLOURS:
            combo.append_text(colour)
        combo.set_active(0)
        return self.keep("combo", combo, "Colour", "changed")

    def fill(self, menu, items):
        for label, children in items.items():
            item = Gtk.MenuItem(label=label)
            if children:
                item.set_submenu(self.fill(Gtk.Menu(), children))
            else:
                item.connect("activate", lambda item: self.log("menu", "", item.get_label()))
            menu.append(item)
        menu.show_all()
        return menu

    def menu_bar(self):
        return self.fill(Gtk.MenuBar(), core.MENUS)

    def picture(self, pixbuf):
        box = Gtk.EventBox(child=Gtk.Image.new_from_pixbuf(pixbuf))
        box.add_events(Gdk.EventMask.SCROLL_MASK | Gdk.EventMask.BUTTON_MOTION_MASK)
        menu = self.fill(Gtk.Menu(), core.CONTEXT_MENU)
        menu.attach_to_widget(box)
        box.connect("button-press-event", lambda _, event: event.button == 3 and menu.popup_at_pointer(None))
        return box

    def run_dialog(self, finish):
        # A nested main loop is how most GTK 3 apps show a dialog.
        self.dialog.show_all()
        finish(self.dialog.run())

    def insert(self, name, text):
        box = self.widgets[name].get_parent()
        box.add(self.button("sibling", text))
        box.reorder_child(self.widgets["sibling"], 0)
        box.show_all()

    def on_event(self, event, inside):
        kind, state = Gdk.EventType, event.get_state()[1]
        if event.type in (kind.KEY_PRESS, kind.KEY_RELEASE):
            return self.key_event("key_down" if event.type == kind.KEY_PRESS else "key_up", event.get_keyval()[1], state)
        name = {
            kind.BUTTON_PRESS: "button_down", kind.BUTTON_RELEASE: "button_up", kind.DOUBLE_BUTTON_PRESS: "double_click",
            kind.SCROLL: "wheel", kind.MOTION_NOTIFY: "drag" if int(state) & 0x700 else None,
        }.get(event.type)
        if event.is_scroll_stop_event():
            return self.log("scroll_end")
        if name:
            window, at = event.get_window(), event.get_coords()[-2:] if inside else None
            while at and window != self.top.get_window():
                window, at = window.get_effective_parent(), window.coords_to_parent(*at)
            stepped, way = event.get_scroll_direction()
            value = "" if name != "wheel" else way.value_nick if stepped else core.direction(*event.get_scroll_deltas()[1:])
            self.pointer(name, at, held(state), event.get_button()[1], value)
        return None


def dispatch3(event):
    """Sees each event of GTK 3 before any widget does."""
    widget = Gtk.get_event_widget(event)
    top = widget.get_toplevel() if widget else None
    owner = next((w for w in core.windows.values() if top in (w.top, w.dialog)), core.windows["main"])
    if top and owner.top.get_window():
        owner.on_event(event, top is owner.top)
    Gtk.main_do_event(event)


class Pad(Form3):
    def build(self):
        self.top.add(self.notes())
        self.top.set_default_size(300, 200)


class Cover(Form3):
    def build(self):
        style = Gtk.CssProvider()
        style.load_from_data(b"* { background: #ff00ff; }")
        self.top.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
        self.top.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.BUTTON_RELEASE_MASK | Gdk.EventMask.SCROLL_MASK)
        self.top.set_properties(decorated=False, accept_focus=False, focus_on_map=False)
        self.top.set_keep_above(True)


class Intruder(Cover):
    """A cover with writing on it that no list of windows has. INTRUDER says what it is."""

    def build(self):
        super().build()
        self.top.add(Gtk.Label(label="A secret that is\nnot for the agent"))
        self.top.set_size_request(200, 120)
        kind, x, y, opacity = os.environ["INTRUDER"].split()
        self.top.set_opacity(float(opacity))
        if kind == "x11":
            self.top.realize()
            self.top.get_window().set_override_redirect(True)
            self.top.move(int(x), int(y))
            return
        gi.require_version("GtkLayerShell", "0.1")
        from gi.repository import GtkLayerShell as shell

        shell.init_for_window(self.top)
        shell.set_layer(self.top, shell.Layer.TOP if kind == "top" else shell.Layer.OVERLAY)
        shell.set_keyboard_interactivity(self.top, kind == "launcher")
        for edge, margin in ((shell.Edge.LEFT, x), (shell.Edge.TOP, y)):
            shell.set_anchor(self.top, edge, True)
            shell.set_margin(self.top, edge, int(margin))


class Neighbour(Cover):
    """A window whose magenta popup reaches over the window to its left. NEIGHBOUR says what kind it is."""

    def build(self):
        super().build()
        self.top.add(Gtk.Label(label="Neighbour"))

    def focus(self, *_):
        anchor = Gdk.Rectangle()
        anchor.x, anchor.y, anchor.width, anchor.height = 0, 400, 1, 1
        self.popup = Gtk.Window(type=Gtk.WindowType.POPUP, transient_for=self.top)
        style = Gtk.CssProvider()
        style.load_from_data(b"* { background: #ff00ff; }")
        self.popup.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
        self.popup.set_size_request(200, 120)
        self.popup.realize()
        if os.environ["NEIGHBOUR"] == "subsurface":
            self.popup.move(-200, 400)
        else:
            self.popup.get_window().move_to_rect(anchor, Gdk.Gravity.NORTH_WEST, Gdk.Gravity.NORTH_EAST, 0, 0, 0)
        self.popup.show_all()


class Form4(Form):
    CHOICE = "selected"

    def window(self, title):
        # Left to itself, GTK 4.8 now and then calls a window a filler, which is never active.
        return Gtk.Window(title=title, accessible_role=Gtk.AccessibleRole.WINDOW)

    def build(self):
        self.actions = Gio.SimpleActionGroup()
        self.top.insert_action_group("probe", self.actions)
        self.at = None
        super().build()
        keys, motion, drag = Gtk.EventControllerKey(), Gtk.EventControllerMotion(), Gtk.GestureDrag(button=0)
        clicks, wheel = Gtk.GestureClick(button=0), Gtk.EventControllerScroll.new(Gtk.EventControllerScrollFlags.BOTH_AXES)
        keys.connect("key-pressed", lambda _, key, code, state: self.key_event("key_down", key, state))
        keys.connect("key-released", lambda _, key, code, state: self.key_event("key_up", key, state))
        motion.connect("motion", lambda _, *at: setattr(self, "at", at))
        drag.connect("drag-update", lambda _, dx, dy: self.report(drag, "drag", self.at))
        drag.connect("drag-end", lambda _, dx, dy: self.report(drag, "button_up", self.at, drag.get_current_button()))
        clicks.connect("pressed", self.on_press)
        wheel.connect("scroll", lambda _, dx, dy: self.report(wheel, "wheel", self.at, 0, core.direction(dx, dy)))
        for controller in (keys, drag, clicks, wheel, motion):
            controller.set_propagation_phase(Gtk.PropagationPhase.CAPTURE)
            self.top.add_controller(controller)

    def report(self, controller, kind, at, *more):
        if at:
            at = [n + shift for n, shift in zip(at, self.top.get_surface_transform())]
        self.pointer(kind, at, held(controller.get_current_event_state()), *more)

    def on_press(self, gesture, count, *at):
        self.at = at
        for kind in ["button_down", "double_click"][: 1 + (count == 2)]:
            self.report(gesture, kind, at, gesture.get_current_button())

    def add(self, parent, child):
        (parent.append if isinstance(parent, Gtk.Box) else parent.set_child)(child)

    def show(self, widget):
        widget.present()

    def label(self, widget, text):
        widget.update_property([Gtk.AccessibleProperty.LABEL], [text])

    def area(self, widget):
        if isinstance(widget, Gtk.ListBox):
            widget = widget.get_parent()
        bounds, (dx, dy) = widget.compute_bounds(self.top)[1], self.top.get_surface_transform()
        return bounds.get_x() + dx, bounds.get_y() + dy, bounds.get_width(), bounds.get_height()

    def items(self):
        # A tree view of GTK 4 has no accessible rows.
        rows = self.keep("list", Gtk.ListBox(), "Items")
        for row in range(self.rows):
            rows.append(Gtk.Label(label=f"Item {row + 1}", xalign=0))
        rows.connect("row-selected", lambda *_: self.changed("list"))
        return self.scrolled(rows, 120)

    def value(self, name):
        if name == "list":
            row = self.widgets["list"].get_selected_row()
            return row.get_child().get_label() if row else ""
        if name == "scroll":
            return int(self.widgets["list"].get_adjustment().get_value())
        return super().value(name)

    def combo(self):
        return self.keep("combo", Gtk.DropDown.new_from_strings(core.COLOURS), "Colour", "notify::selected")

    def model(self, items):
        menu = Gio.Menu()
        for label, children in items.items():
            if children:
                menu.append_submenu(label, self.model(children))
            else:
                action = Gio.SimpleAction(name=label)
                action.connect("activate", lambda action, _: self.log("menu", "", action.get_name()))
                self.actions.add_action(action)
                menu.append(label, "probe." + label)
        return menu

    def menu_bar(self):
        return Gtk.PopoverMenuBar.new_from_model(self.model(core.MENUS))

    def picture(self, pixbuf):
        picture = Gtk.Picture.new_for_pixbuf(pixbuf)
        picture.set_can_shrink(False)
        picture.set_valign(Gtk.Align.START)
        menu = Gtk.PopoverMenu.new_from_model(self.model(core.CONTEXT_MENU))
        box = Gtk.Box()
        box.append(picture)
        menu.set_parent(box)
        click = Gtk.GestureClick(button=3)
        click.connect("pressed", lambda *_: menu.popup())
        box.add_controller(click)
        return box

    def run_dialog(self, finish):
        self.dialog.connect("response", lambda _, response: finish(response))
        self.dialog.present()

    def insert(self, name, text):
        self.widgets[name].get_parent().prepend(self.button("sibling", text))


def run(kind, title, rows):
    version = Gtk.get_major_version()
    GLib.set_prgname(f"probe-gtk{version}" if kind == "form" else kind)
    Gdk.set_program_class(GLib.get_prgname()) if version == 3 else Gtk.init()
    Gtk.Settings.get_default().set_properties(gtk_enable_animations=False, gtk_cursor_blink=False)
    {"form": Form3 if version == 3 else Form4, "pad": Pad, "cover": Cover, "intruder": Intruder, "neighbour": Neighbour}[kind]("main", title, rows)
    # At this priority a command runs after the events and painting that came before it.
    GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT_IDLE, GLib.IO_IN | GLib.IO_HUP, lambda *_: core.read_commands())
    if version == 3:
        Gdk.event_handler_set(dispatch3)
        Gtk.main()
    else:
        GLib.MainLoop().run()
