"""An icon view that scrolls smoothly, and a tree. The title names what was last clicked."""

import importlib
import sys

QtCore = importlib.import_module(sys.argv[1] + ".QtCore")
QtGui = importlib.import_module(sys.argv[1] + ".QtGui")
QtWidgets = importlib.import_module(sys.argv[1] + ".QtWidgets")


class Icons(QtWidgets.QListView):
    def __init__(self):
        super().__init__()
        self.setViewMode(self.ViewMode.IconMode)
        self.setGridSize(QtCore.QSize(100, 90))
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.goal = 0
        self.glide = QtCore.QPropertyAnimation(self.verticalScrollBar(), b"value", duration=400)

    def contextMenuEvent(self, event):
        menu = QtWidgets.QMenu()  # It names no window as its owner.
        menu.addAction("Orphan", lambda: window.setWindowTitle("Views: orphan."))
        menu.exec(event.globalPos())

    def wheelEvent(self, event):
        self.goal = max(0, min(self.goal - event.angleDelta().y(), self.verticalScrollBar().maximum()))
        self.glide.stop()
        self.glide.setEndValue(self.goal)
        self.glide.start()


def fill(view, kind):
    model = QtGui.QStandardItemModel(view)
    model.setHorizontalHeaderLabels(["Name", "Size"])
    for i in range(150):
        model.appendRow([QtGui.QStandardItem(f"{kind} {i}"), QtGui.QStandardItem(f"{kind} size {i}")])
    view.setModel(model)
    view.clicked.connect(lambda index: window.setWindowTitle(f"Views: {index.data()}."))
    window.addWidget(view)
    return model


app = QtWidgets.QApplication(["views"])
window = QtWidgets.QSplitter(windowTitle="Views")
fill(Icons(), "icon")
leaves = fill(QtWidgets.QTreeView(), "leaf")
sifted = QtWidgets.QListView()
fill(sifted, "match")
for row in range(150):
    sifted.setRowHidden(row, row not in (100, 140))
insert = QtWidgets.QPushButton("Insert")
insert.clicked.connect(lambda: leaves.insertRow(0, QtGui.QStandardItem("newcomer")))
insert.setSizePolicy(QtWidgets.QSizePolicy.Policy.Preferred, QtWidgets.QSizePolicy.Policy.Expanding)
window.addWidget(insert)
window.resize(1050, 300)
window.setSizes([440, 360, 150, 100])
window.show()
app.exec()
