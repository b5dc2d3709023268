"""The probe in Qt 5 and Qt 6."""

import importlib
import sys

import core

QtCore, QtGui, W = (importlib.import_module(f"PyQt{sys.argv[1][2]}.{name}") for name in ("QtCore", "QtGui", "QtWidgets"))
Qt, Kind = QtCore.Qt, QtCore.QEvent.Type
KEY_NAMES = {
    int(getattr(key, "value", key)): name[4:]
    for name, key in (vars(Qt) | getattr(Qt.Key, "__members__", {})).items()
    if name.startswith("Key_")
}
KINDS = {
    Kind.KeyPress: "key_down", Kind.KeyRelease: "key_up", Kind.MouseButtonPress: "button_down",
    Kind.MouseButtonRelease: "button_up", Kind.MouseButtonDblClick: "double_click", Kind.MouseMove: "drag",
    Kind.Wheel: "wheel", Kind.FocusIn: "focus_in", Kind.FocusOut: "focus_out", Kind.Expose: "expose",
}
BUTTONS = {Qt.MouseButton.LeftButton: 1, Qt.MouseButton.MiddleButton: 2, Qt.MouseButton.RightButton: 3}


def row(*widgets):
    layout = W.QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget)
    return layout


class Form(core.Window):
    def __init__(self, name, title, rows):
        super().__init__(name, rows)
        keep = self.keep
        self.top = W.QMainWindow(windowTitle=title)
        self.fill(self.top.menuBar(), core.MENUS)
        field = keep("name", W.QLineEdit(accessibleName="Name"), "textChanged")
        notes = keep("notes", W.QPlainTextEdit(accessibleName="Notes"), "textChanged")
        echo = W.QLineEdit.EchoMode
        password = keep("password", W.QLineEdit(accessibleName="Password", echoMode=echo.Password), "textChanged")
        show = keep("show", W.QCheckBox("Show password"), "toggled")
        show.toggled.connect(lambda shown: password.setEchoMode(echo.Normal if shown else echo.Password))
        combo = W.QComboBox(accessibleDescription="Colour")  # On Linux its name is always its option.
        combo.addItems(core.COLOURS)
        items = keep("list", W.QListWidget(accessibleName="Items"), "itemSelectionChanged")
        items.addItems(f"Item {n + 1}" for n in range(rows))
        slider = keep("slider", W.QSlider(Qt.Orientation.Horizontal, accessibleName="Volume", maximum=100), "valueChanged")
        self.buttons = row(self.button("button", "Press"), self.button("open", "Open dialog"), keep("status", W.QLabel("Presses: 0")))
        self.top.setCentralWidget(W.QWidget())
        column = W.QVBoxLayout(self.top.centralWidget())
        for line in (
            row(field), row(notes), row(password, show), self.buttons,
            row(keep("check", W.QCheckBox("Agree"), "toggled"), keep("combo", combo, "currentIndexChanged"), slider),
            row(items), row(self.canvas()),
        ):
            column.addLayout(line)
        self.top.resize(520, 480)
        field.setFocus()
        self.top.show()

    def keep(self, name, widget, signal=None):
        self.widgets[name] = widget
        if signal:
            getattr(widget, signal).connect(lambda *_: self.changed(name))
        return widget

    def button(self, name, label):
        button = self.keep(name, W.QPushButton(label))
        button.clicked.connect(lambda: self.clicked(name))
        return button

    def fill(self, menu, items):
        for label, children in items.items():
            if children:
                self.fill(menu.addMenu(label), children)
            else:
                menu.addAction(label).triggered.connect(lambda _, label=label: self.log("menu", "", label))
        return menu

    def canvas(self):
        canvas = self.keep("canvas", W.QLabel(accessibleName="Canvas"))
        pixels = core.canvas_pixels()
        canvas.setPixmap(QtGui.QPixmap.fromImage(QtGui.QImage(pixels, *core.CANVAS, QtGui.QImage.Format.Format_RGB888)))
        canvas.setFixedSize(*core.CANVAS)
        menu = self.fill(W.QMenu(canvas), core.CONTEXT_MENU)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(lambda at: menu.popup(canvas.mapToGlobal(at)))
        return canvas

    def open_dialog(self):
        self.dialog = dialog = W.QDialog(self.top, windowTitle=core.DIALOG)
        answer = W.QLineEdit(accessibleName="Answer")
        cancel, ok = W.QPushButton("Cancel"), W.QPushButton("OK", default=True)
        cancel.clicked.connect(dialog.reject)
        ok.clicked.connect(dialog.accept)
        dialog.setLayout(row(answer, cancel, ok))
        self.log("dialog_open")
        self.log("dialog_close", "ok" if dialog.exec() else "cancel", answer.text())
        self.dialog = None
        dialog.deleteLater()

    def on_event(self, kind, event, inside):
        if kind == "expose":
            self.painted |= inside
            return
        if kind.startswith("focus"):
            if inside:
                self.log(kind)
            return
        mod = Qt.KeyboardModifier
        held = core.mods(*(event.modifiers() & m for m in (mod.ControlModifier, mod.AltModifier, mod.ShiftModifier, mod.MetaModifier)))
        if kind.startswith("key"):
            self.key(kind, event.text(), KEY_NAMES.get(event.key(), ""), held)
            return
        point = event.position() if hasattr(event, "position") else event.localPos()
        at = (point.x(), point.y()) if inside else None
        if kind == "wheel":
            self.pointer(kind, at, held, 0, core.direction(-event.angleDelta().x(), -event.angleDelta().y()))
        elif kind != "drag" or event.buttons() != Qt.MouseButton.NoButton:
            self.pointer(kind, at, held, BUTTONS.get(event.button(), 0))

    def value(self, name):
        widget = self.widgets["list" if name == "scroll" else name]
        match name:
            case "notes":
                return widget.toPlainText()
            case "show" | "check":
                return widget.isChecked()
            case "combo":
                return widget.currentText()
            case "slider":
                return widget.value()
            case "list":
                return "".join(item.text() for item in widget.selectedItems())
            case "scroll":
                return widget.verticalScrollBar().value()
        return widget.text()

    def area(self, widget):
        at = widget.mapTo(self.top, QtCore.QPoint())
        return at.x(), at.y(), widget.width(), widget.height()

    def scale(self):
        return self.top.devicePixelRatioF()

    def focused(self, widget):
        return self.top.focusWidget() is widget

    def set_text(self, name, text):
        widget = self.widgets[name]
        (widget.setPlainText if name == "notes" else widget.setText)(text)

    relabel = set_text

    def retitle(self, _, title):
        self.top.setWindowTitle(title)

    def focus(self, name, _):
        self.widgets[name].setFocus()

    def insert(self, _, text):
        self.buttons.insertWidget(0, self.button("sibling", text))

    def destroy(self, widget):
        widget.hide()
        widget.deleteLater()


class Spy(QtCore.QObject):
    """Sees each event once, as it reaches a native window."""

    def eventFilter(self, target, event):
        if target.isWindowType() and event.type() in KINDS:
            owner = next((w for w in core.windows.values() if w.top.windowHandle() is target), None)
            (owner or core.windows["main"]).on_event(KINDS[event.type()], event, owner is not None)
        return False


def run(_, title, rows):
    app = W.QApplication([f"probe-{sys.argv[1]}"])
    app.setCursorFlashTime(0)
    Form("main", title, rows)
    spy = Spy()
    app.installEventFilter(spy)
    commands = QtCore.QSocketNotifier(0, QtCore.QSocketNotifier.Type.Read)
    commands.activated.connect(lambda _: core.read_commands())
    app.exec()
