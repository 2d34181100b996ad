"""Writes the maps that scripts/bench.d/map_models.lua reads into the working folder, in longitude and latitude."""

import math
import struct

import numpy
from osgeo import gdal, ogr, osr

gdal.UseExceptions()
SYSTEM = osr.SpatialReference()
SYSTEM.ImportFromEPSG(4326)

# Steps of a fifth of a square's side: round it, and along its north side.
RING = [(0, v) for v in range(5)] + [(u, 5) for u in range(5)] + [(5, 5 - v) for v in range(5)]
RING += [(5 - u, 0) for u in range(6)]
LINE = [(u, 0) for u in range(6)]


def features(name: str, count: int, steps: list[tuple[int, int]]) -> None:
    """One for each square of a wavy lattice."""
    side, rows = math.ceil(count**0.5), numpy.arange(count)[:, None]
    across, down = numpy.array(steps).T
    u, v = (rows % side * 5 + across) / 5, (rows // side * 5 + down) / 5
    x, y = 5 + 8 * (u + 0.15 * numpy.sin(7 * v + u)) / side, 47 + 5 * (v + 0.15 * numpy.sin(5 * u - v)) / side
    head = struct.pack("<B3I", 1, 3, 1, len(steps)) if steps == RING else struct.pack("<B2I", 1, 2, len(steps))
    file = gdal.GetDriverByName("ESRI Shapefile").Create(name, 0, 0, 0, 0)
    layer = file.CreateLayer("map", SYSTEM)
    layer.CreateField(ogr.FieldDefn("name", ogr.OFTString))
    layer.CreateField(ogr.FieldDefn("people", ogr.OFTInteger))
    feature = ogr.Feature(layer.GetLayerDefn())
    for row, points in enumerate(numpy.stack([x, y], -1).astype("<f8")):
        feature.SetFieldString(0, f"place {row}")
        feature.SetFieldInteger64(1, row % 1000)
        feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(head + points.tobytes()))
        layer.CreateFeature(feature)


def raster(name: str, cells: int) -> None:
    side = round(cells**0.5)
    file = gdal.GetDriverByName("GTiff").Create(name, side, side, 1, gdal.GDT_Int16, ["TILED=YES"])
    file.SetGeoTransform((5, 8 / side, 0, 52, 0, -5 / side))
    file.SetSpatialRef(SYSTEM)
    file.GetRasterBand(1).WriteArray(numpy.random.default_rng(1).integers(0, 200, (side, side), numpy.uint8))


for size in 5000, 50000, 500000:
    features(f"polygons-{size}.shp", size, RING)
for size in 20000, 200000:
    features(f"roads-{size}.shp", size, LINE)
for size in 1000000, 10000000:
    raster(f"raster-{size}.tif", size)
