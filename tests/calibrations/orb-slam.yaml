%YAML:1.0

File.version: "1.0"
Camera.type: "PinHole"

Camera1.fx: 520.5
Camera1.fy: 522.75
Camera1.cx: 318.25
Camera1.cy: 242.5

Camera1.k1: -0.25
Camera1.k2: 0.125
Camera1.p1: 0.001
Camera1.p2: -0.002

Camera.width: 640
Camera.height: 480
Camera.newWidth: 320
Camera.newHeight: 240

IMU.T_b_c1: !!opencv-matrix
   rows: 4
   cols: 4
   dt: f
   data:[1, 0, 0, 0, 0, 1, 0, 0,
         0, 0, 1, 0, 0, 0, 0, 1]

Viewer.PointSize:2
Viewer.CameraSize: 0.08
