sensor_type: camera
comment: front (global shutter)

T_BS:
  cols: 4
  rows: 4
  data: [1.0, 0.0, 0.0, 0.0,
         0.0, 1.0, 0.0, 0.0,
        -0.0, 0.0, 1.0, 0.0,
         0.0, 0.0, 0.0, 1.0]

rate_hz: 20
resolution: [640, 480]
camera_model: pinhole
intrinsics: [520.5, 522.75, 318.25, 242.5] #fu, fv, cu, cv
distortion_model: radial-tangential
distortion_coefficients: [-0.25, 0.125, 0.001, -2.0e-03]
