-- The colours of the window, the page and the pictures, as 0xAARRGGBB.
return {
  backdrop = 0xff0f1217,
  floor = 0xff1c2129,
  rock = 0xff6b7483,
  borders = 0xb4e6e9ef,
  roads = 0xdcc9b891,
  panel = 0xff171b22,
  well = 0xff11141a,
  border = 0xff2a303b,
  control = 0xff272d38,
  hover = 0xff363e4d,
  text = 0xffe6e9ef,
  faint = 0xff98a1b1,
  accent = 0xff56b4e9,
  warning = 0xffe69f00,
  error = 0xffff8a5c,
}
