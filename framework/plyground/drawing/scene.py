# TEMPORARY
from plyground.drawing.grid import Grid

Shape = tuple


class Scene(Grid):
    def held_in(self, cell):
        return (self.spoken(cell).removeprefix(self.name(cell)).strip(),)
