%YAML:1.0
---
calibration_time: "Mon 3 Mar 2025 10:15:00"
image_width: 640
image_height: 480
# flags: +fix_aspect_ratio
flags: 2
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 5.2050000000000000e+02, 0., 3.1825000000000000e+02, 0.,
       5.2275000000000000e+02, 2.4250000000000000e+02, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -2.5000000000000000e-01, 1.2500000000000000e-01,
       1.0000000000000000e-03, -2.0000000000000000e-03, 0. ]
avg_reprojection_error: 2.5000000000000000e-01
