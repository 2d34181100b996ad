"""Writes the files that scripts/bench.d/gis_files.lua reads into the working folder, each also at a tenth of its size."""

import math
import random

import numpy
from osgeo import gdal, ogr, osr

gdal.UseExceptions()
SYSTEM = osr.SpatialReference()
SYSTEM.ImportFromEPSG(27700)


def raster(name: str, side: int, sort: int, options: list[str]) -> None:
    file = gdal.GetDriverByName("GTiff").Create(name, side, side, 1, sort, options)
    file.SetGeoTransform((0, 10, 0, 10 * side, 0, -10))
    file.SetSpatialRef(SYSTEM)
    file.GetRasterBand(1).SetNoDataValue(0)
    file.GetRasterBand(1).WriteArray(numpy.random.default_rng(1).integers(0, 20, (side, side), numpy.uint8))


def features(stem: str, count: int, corners: int, extensions: list[str]) -> None:
    file = gdal.GetDriverByName("Memory").Create("", 0, 0, 0, 0)
    layer = file.CreateLayer("places", SYSTEM)
    for name, sort in ("name", ogr.OFTString), ("people", ogr.OFTInteger), ("share", ogr.OFTReal):
        layer.CreateField(ogr.FieldDefn(name, sort))
    turns = [2 * math.pi * (i % corners) / corners for i in range(corners + 1)]
    for row in range(count):
        x, y = row % 300 * 100, row // 300 * 100
        ring = ",".join(f"{x + 40 * math.cos(turn):.2f} {y + 40 * math.sin(turn):.2f}" for turn in turns)
        feature = ogr.Feature(layer.GetLayerDefn())
        for place, value in enumerate((f"place {row}", row % 1000, random.random())):
            feature.SetField(place, value)
        feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POLYGON(({ring}))" if corners > 1 else f"POINT({x} {y})"))
        layer.CreateFeature(feature)
    for extension in extensions:
        gdal.VectorTranslate(f"{stem}.{extension}", file, options=["-lco", "SPATIAL_INDEX=NO"] * (extension == "gpkg"))


for prefix, share in ("", 1), ("tenth-", 0.1):
    raster(prefix + "plain.tif", int(4000 * share**0.5), gdal.GDT_Float32, [])
    raster(prefix + "bytes.tif", int(4000 * share**0.5), gdal.GDT_Byte, [])
    raster(prefix + "packed.tif", int(4000 * share**0.5), gdal.GDT_Int16, ["COMPRESS=DEFLATE", "TILED=YES", "ZLEVEL=1"])
    features(prefix + "polygons", int(50000 * share), 24, ["shp", "gpkg"])
    features(prefix + "points", int(100000 * share), 1, ["shp", "gpkg"])
    features(prefix + "polygons", int(5000 * share), 24, ["geojson"])
