"""Writes the small rasters and vector files of spec/gis_files_spec.lua into the working folder, as a GIS would."""

import os
import shutil
import struct
import zipfile
from collections.abc import Sequence
from typing import Any

from osgeo import gdal, ogr, osr

gdal.UseExceptions()
gdal.PushErrorHandler("CPLQuietErrorHandler")
NORTH_UP = (1000, 10, 0, 5000, 0, -10)
SIX = (1, 2, 3, 4, 5, 6)
RING = "POLYGON((0 0,10 0,10 10,0 10,0 0),(2 2,8 2,8 8,2 8,2 2))"


def system(code: int) -> Any:
    result = osr.SpatialReference()
    result.ImportFromEPSG(code)
    result.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return result


def raster(
    name: str,
    packing: str = "B",
    bands: Sequence[Sequence[float]] = (SIX,),
    transform: Sequence[float] | None = NORTH_UP,
    options: Sequence[str] = (),
) -> Any:
    """Three cells by two. The file is whole when the result is dropped."""
    names = {"B": "Byte", "b": "Byte", "h": "Int16", "i": "Int32", "q": "Int64", "f": "Float32", "d": "Float64"}
    sort = gdal.GetDataTypeByName(names[packing])
    file = gdal.GetDriverByName("GTiff").Create(name, 3, 2, len(bands), sort, list(options))
    for number, values in enumerate(bands, 1):
        file.GetRasterBand(number).WriteRaster(0, 0, 3, 2, struct.pack("6" + packing, *values))
    if transform:
        file.SetGeoTransform(transform)
        file.SetSpatialRef(system(27700))
    return file


def climate(name: str) -> None:
    """It has axes with units, a variable of times alone, and no coordinate system."""
    file = gdal.GetDriverByName("netCDF").CreateMultiDimensional(name)
    group, real, axes = file.GetRootGroup(), gdal.ExtendedDataType.Create(gdal.GDT_Float64), []
    for title, unit, values in (
        ("time", "days since 2000-01-01", (0,)),
        ("lat", "degrees_north", (60.5, 61.5)),
        ("lon", "degrees_east", (10.5, 11.5, 12.5)),
    ):
        axes.append(group.CreateDimension(title, None, None, len(values)))
        axis = group.CreateMDArray(title, axes[-1:], real)
        axis.SetUnit(unit)
        axis.Write(struct.pack(f"{len(values)}d", *values))
    group.CreateMDArray("rain", axes, real).Write(struct.pack("6d", *SIX))


def edit(file: Any, **settings: Any) -> None:
    for name, value in settings.items():
        getattr(file.GetRasterBand(1), "Set" + name)(value)


def rasters() -> None:
    raster("plain.tif")
    raster("unplaced.tif", transform=None)
    raster("south-up.tif", transform=(1000, 10, 0, 4980, 0, 10))
    raster("east-first.tif", transform=(1030, -10, 0, 5000, 0, -10))
    raster("oblong.tif", transform=(1000, 30, 0, 5000, 0, -20))
    raster("rotated.tif", transform=(1000, 8, 6, 5000, 6, -8))
    raster("world.tif", options=["PROFILE=BASELINE", "TFW=YES"])
    raster("signed.tif", "b", [(-128, -1, 0, 1, 2, 127)], options=["PIXELTYPE=SIGNEDBYTE"])
    raster("doubles.tif", "d", [(0.1, 1e300, -1e-300, float("nan"), float("inf"), 2**53)])
    raster("too-long.tif", "q", [(1, 2, 3, 4, 2**53 + 1, 6)])
    edit(raster("long.tif", "q", [(2**53, -(2**40), 3, 4, -(2**63), 6)]), NoDataValueAsInt64=-(2**63))
    edit(raster("wide.tif", "i", [(2**24 + 1, -9999, 3, 4, 5, 6)]), NoDataValue=-9999)
    edit(raster("singles.tif", "f", [(0.5, -9999.9, 3, 4, 5, 6)]), NoDataValue=-9999.9)
    edit(raster("scaled.tif", "h", [(0, 2, -1, 4, 5, 6)]), NoDataValue=-1, Scale=0.5, Offset=-1)
    colours = gdal.ColorTable()
    for index in SIX:
        colours.SetColorEntry(index, (76, 76, 76, 255))
    edit(raster("palette.tif"), ColorTable=colours)
    edit(raster("bands.tif", bands=[SIX, SIX[::-1]]), Description="rain")
    raster("alpha.tif", bands=[SIX, (255, 0, 255, 255, 9, 255)], options=["ALPHA=YES"])
    for name, inside in ("mask.tif", "YES"), ("side-mask.tif", "NO"):
        gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", inside)
        file = raster(name)
        file.CreateMaskBand(gdal.GMF_PER_DATASET)
        file.GetRasterBand(1).GetMaskBand().WriteRaster(0, 0, 3, 2, bytes((255, 255, 0, 255, 255, 255)))
        del file
    for name, driver in ("a.img", "HFA"), ("a.bil", "EHdr"), ("a.nc", "netCDF"), ("b.sdat", "SAGA"), ("c.dat", "ENVI"):
        gdal.Translate(name, "plain.tif", format=driver)
    gdal.Translate("r.grd", "plain.tif", format="RRASTER")
    climate("climate.nc")
    gdal.Translate("d.asc", "plain.tif", format="AAIGrid")
    gdal.Translate("e.png", "plain.tif", format="PNG", creationOptions=["WORLDFILE=YES"])
    gdal.Translate("variables.nc", "bands.tif", format="netCDF", creationOptions=["FORMAT=NC4"])
    tiff = gdal.GetDriverByName("GTiff")
    for name, side, tile in ("huge.tif", 200000, 4096), ("tile.tif", 3, 32768):
        options = ["SPARSE_OK=YES", "TILED=YES", f"BLOCKXSIZE={tile}", f"BLOCKYSIZE={tile}"]
        tiff.Create(name, side, side, 1, gdal.GDT_Byte, options)
    gdal.Translate("cut.tif", "plain.tif", width=300, height=200)
    os.truncate("cut.tif", 30000)


def layer(
    file: Any, title: str, epsg: int | None, shapes: Sequence[str | None], options: Sequence[str] = (), **columns: Any
) -> None:
    """A column is its type, or its type and subtype, and then its values."""
    result = file.CreateLayer(title, system(epsg) if epsg else None, options=list(options))
    for heading, (sort, *_) in columns.items():
        field = ogr.FieldDefn(heading, sort[0] if isinstance(sort, tuple) else sort)
        field.SetSubType(sort[1] if isinstance(sort, tuple) else 0)
        result.CreateField(field)
    for row, shape in enumerate(shapes):
        feature = ogr.Feature(result.GetLayerDefn())
        for place, (_, *values) in enumerate(columns.values()):
            if values[row] is not None:
                feature.SetField(place, str(values[row]))
        if shape:
            feature.SetGeometry(ogr.CreateGeometryFromWkt(shape))
        result.CreateFeature(feature)


def create(name: str) -> Any:
    drivers = {"shp": "ESRI Shapefile", "gpkg": "GPKG", "fgb": "FlatGeobuf"}
    return ogr.GetDriverByName(drivers[name.split(".")[-1]]).CreateDataSource(name)


def towns(name: str, encoding: str = "UTF-8", town: str = "Málaga") -> None:
    columns: Any = {"name": (ogr.OFTString, town, None), "code": (ogr.OFTString, "06037", "01001")}
    layer(create(name), "towns", 27700, [RING, None], ["ENCODING=" + encoding], **columns)


def patch(name: str, at: int, data: bytes) -> None:
    with open(name, "r+b") as file:
        file.seek(at)
        file.write(data)


def pack(name: str, members: dict[str, str]) -> None:
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for inside, source in members.items():
            archive.write(source, inside)


def shapefiles() -> None:
    parts = ("shp", "shx", "dbf", "prj", "cpg")
    towns("towns.shp")
    towns("cyrillic.shp", "CP1251", "Омск")
    towns("latin.shp", "CP1252", "Œuf")
    os.remove("latin.cpg")
    spoilt = [f"{harm}-{part}" for harm in ("no", "cut") for part in parts]
    for stem in ["UPPER", "bad-prj", "few-rows", "logical", *spoilt]:
        for part in parts:
            if stem != "no-" + part:
                shutil.copy("towns." + part, f"{stem}.{part.upper() if stem.isupper() else part}")
            if stem == "cut-" + part:
                os.truncate(f"{stem}.{part}", os.path.getsize("towns." + part) - 4)
    patch("no-cpg.dbf", 29, b"\x57")
    patch("bad-prj.prj", 0, b"PROJCS[[")
    patch("few-rows.dbf", 4, b"\1")
    with open("logical.dbf", "wb") as file:
        file.write(struct.pack("<4BIHH20x", 3, 99, 1, 1, 2, 97, 21))
        file.write(struct.pack("<11sc4xBB14x11sc4xBB14x", b"open", b"L", 1, 0, b"id", b"N", 19, 0))
        file.write(b"\r T1234567890123456789 F                 12")
    pack(
        "towns.zip",
        {"data/v1/towns." + part: "towns." + part for part in parts} | {"__MACOSX/data/._towns.shp": "towns.cpg"},
    )
    pack("UPPER.ZIP", {"UPPER." + part.upper(): "towns." + part for part in parts})
    pack("two.zip", {f"{stem}.{part}": f"{stem}.{part}" for stem in ("towns", "cyrillic") for part in parts})
    pack("no-dbf.zip", {"towns." + part: "towns." + part for part in parts[:2]})
    pack("plain.zip", {"plain.tif": "plain.tif"})
    pack("layers.zip", {"layers.gpkg": "layers.gpkg"})
    pack("none.zip", {"notes.txt": "towns.cpg"})
    pack("bomb.zip", {"plain.tif": "plain.tif"})
    with open("bomb.zip", "rb") as file:
        patch("bomb.zip", file.read().rindex(b"PK\1\2") + 24, struct.pack("<I", 4 * 10**9))
    shutil.copy("towns.zip", "cut.zip")
    os.truncate("cut.zip", 400)


def packages() -> None:
    gdal.SetConfigOption("OGR_SQLITE_SYNCHRONOUS", "OFF")
    gdal.SetConfigOption("OGR_SQLITE_JOURNAL", "WAL")
    file = create("layers.gpkg")
    layer(
        file,
        "values",
        None,
        [None, "POINT EMPTY"],
        long=(ogr.OFTInteger64, 2**53 + 1, 2**40),
        open=((ogr.OFTInteger, ogr.OFSTBoolean), 1, 0),
        day=(ogr.OFTDate, "2020-02-29", None),
        seen=(ogr.OFTDateTime, "2020-02-29T13:05:07.250Z", "2021-01-01T00:00:00"),
        geometry=(ogr.OFTReal, 0.1, None),
    )
    shapes = [
        RING,
        "MULTIPOLYGON(((0 0,1 0,1 1,0 1,0 0)),((2 0,2 1,5 1,5 0,2 0)))",
        "LINESTRING ZM(0 0 5 1,3 0 50 2,3 4 500 3)",
        "CURVEPOLYGON(CIRCULARSTRING(0 0,2 0,0 0))",
        "GEOMETRYCOLLECTION(POINT(9 9),LINESTRING(0 0,0 1),POLYGON Z((0 0 1,2 0 1,2 2 1,0 2 1,0 0 1)))",
        "MULTIPOINT(0 0,2 4)",
    ]
    layer(file, "shapes", None, shapes)
    layer(file, "feet", 2264, [RING])
    cell = "POLYGON((10 60,10.01 60,10.01 60.01,10 60.01,10 60))"
    layer(file, "degrees", 4326, [cell, "LINESTRING(10 60,10.01 60)", "LINESTRING(10 60,10 60.01)"])
    for code in 3857, 3395:
        shape = ogr.CreateGeometryFromWkt(cell)
        shape.Transform(osr.CoordinateTransformation(system(4326), system(code)))
        layer(file, f"mercator-{code}", code, [shape.ExportToWkt()])
    del file
    layer(create("ring.fgb"), "ring", 27700, [RING])


rasters()
packages()
shapefiles()
