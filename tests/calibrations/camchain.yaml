cam0:
  cam_overlaps: [1]
  camera_model: omni
  distortion_coeffs: [-0.3, 0.1, 0.0005, 0.0006]
  distortion_model: radtan
  intrinsics: [0.8, 830.5, 831.5, 320.5, 240.5]
  resolution: [640, 480]
  rostopic: /cam0/image_raw
cam1:
  T_cn_cnm1:
  - [1.0, 0.0, 0.0, -0.11]
  - [0.0, 1.0, 0.0, 0.0]
  - [0.0, 0.0, 1.0, 0.0]
  - [0.0, 0.0, 0.0, 1.0]
  cam_overlaps: [0]
  camera_model: pinhole
  distortion_coeffs: [-0.25, 0.125, 0.001,
    -0.002]
  distortion_model: radtan
  intrinsics: [520.5, 522.75, 318.25, 242.5]
  resolution: [640, 480]
  rostopic: /cam1/image_raw
