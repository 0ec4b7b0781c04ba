<?xml version="1.0"?>
<opencv_storage>
<calibration_time>"Mon 3 Mar 2025 10:15:00"</calibration_time>
<image_width>640</image_width>
<image_height>480</image_height>
<!-- flags: +fix_aspect_ratio -->
<flags>2</flags>
<camera_matrix type_id="opencv-matrix">
  <rows>3</rows>
  <cols>3</cols>
  <dt>d</dt>
  <data>
    5.2050000000000000e+02 0. 3.1825000000000000e+02 0.
    5.2275000000000000e+02 2.4250000000000000e+02 0. 0. 1.</data></camera_matrix>
<distortion_coefficients type_id="opencv-matrix">
  <rows>5</rows>
  <cols>1</cols>
  <dt>d</dt>
  <data>
    -2.5000000000000000e-01 1.2500000000000000e-01
    1.0000000000000000e-03 -2.0000000000000000e-03 0.</data></distortion_coefficients>
<avg_reprojection_error>2.5000000000000000e-01</avg_reprojection_error>
</opencv_storage>
